"""The page of `adacomp report`, from annotations that pass by one at a time."""
