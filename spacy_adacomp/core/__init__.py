"""Inference on a CPU, in C. The modules of `nn` are the definition, which the tests hold it to."""
