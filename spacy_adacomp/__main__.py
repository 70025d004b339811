"""`python -m spacy_adacomp` is the `adacomp` command."""

from .cli.app import main

if __name__ == "__main__":
    main()
