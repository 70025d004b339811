"""`python -m spacy_adacomp` is the `adacomp` command."""

from spacy_adacomp_command import main

if __name__ == "__main__":
    main()
