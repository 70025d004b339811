"""The record stored on a Doc, and the getters over it. This package needs no PyTorch."""
