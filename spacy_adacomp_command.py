"""The start of the `adacomp` command.

Importing spaCy and PyTorch takes seconds, and Ctrl-C in that time would print a traceback.
The package imports them, so this module stands outside it.
"""

import signal


def exit_on_interrupt() -> None:
    """Have Ctrl-C end the process at once, unless the process was started to ignore it."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def main() -> None:
    exit_on_interrupt()
    from spacy_adacomp.cli import app

    if signal.getsignal(signal.SIGINT) is signal.SIG_DFL:  # a command must be able to tidy up
        signal.signal(signal.SIGINT, signal.default_int_handler)
    app.main()
