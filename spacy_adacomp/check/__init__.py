"""The linter behind `adacomp check`."""
