"""The networks as Thinc models: wrapping, optimising and storing them."""
