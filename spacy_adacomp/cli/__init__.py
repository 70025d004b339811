"""The `adacomp` command, with one module for each subcommand."""
