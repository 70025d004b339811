"""The HTML templates. Every value that goes into one is escaped."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from .wording import one_line, printable, signed


def fill(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=_finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
    )
    environment.filters |= {
        "one_line": one_line,
        "signed": _signed,
        "minus": _minus,
        "thousands": "{:,}".format,
        "share": _share,
    }
    return environment


def _finalize(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _minus(mark: str) -> str:
    return mark.replace("-", "\N{MINUS SIGN}")


def _share(count: int, total: int) -> str:
    """Only none is 0%, and only all is 100%."""
    share = f"{count / total:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(share, share) if 0 < count < total else share


def _signed(value: float) -> str:
    return _minus(signed(value))
