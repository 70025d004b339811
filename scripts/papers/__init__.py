"""The experiments of Dong et al. (2014) and Liu et al. (2017). See docs/papers.md."""
