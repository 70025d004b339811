"""The training workflow: public data sets in, a measured model out."""
