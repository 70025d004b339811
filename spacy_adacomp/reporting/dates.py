"""A column of dates as people write them, and the periods into which a report cuts it."""

import datetime as dt
import re
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from dateutil import parser

from ..io.annotations import as_string

#: A date with no year gets this one, which has a 29 February.
_NO_YEAR = 4
_YEARS = range(1800, 2200)
_MOST_PERIODS, _LONGEST_DATE = 40, 100
_DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d\d?)([/.-]| (?=\d\d?,? \d{4}))(\d\d?)(?![\d:])")
_MONTH_NAME = re.compile(
    r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}(?![a-z])", re.IGNORECASE
)
#: A column that is not said to hold dates may hold ages such as 18-24, or versions.
_SURELY_A_DATE = re.compile(r"\d{4}[-/]\d|\d\d?[-/]\d\d?[-/]\d\d|\d\d?[-/.]\d{4}")


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class Unit(IntEnum):
    DAY, WEEK, MONTH, QUARTER, YEAR = range(5)

    def number(self, day: dt.date) -> int:
        """Of the period that holds the day. Weeks start on Monday."""
        months = 12 * day.year + day.month - 1
        return [day.toordinal(), (day.toordinal() - 1) // 7, months, months // 3, day.year][self]

    def name_of(self, number: int) -> str:
        if self in (Unit.DAY, Unit.WEEK):
            day = dt.date.fromordinal(number if self is Unit.DAY else 7 * number + 1)
            year, name = day.year, f"{day.day} {day:%b}"
        elif self is Unit.MONTH:
            year, name = number // 12, f"{dt.date(2000, number % 12 + 1, 1):%b}"
        else:
            year, name = (
                (number // 4, f"Q{number % 4 + 1}") if self is Unit.QUARTER else (number, "")
            )
        return f"{name} {year}".strip() if year in _YEARS else name


class Date(NamedTuple):
    day: dt.date
    precision: Unit = Unit.DAY


@lru_cache(maxsize=1 << 14)
def read_date(text: str, order: DateOrder) -> Date | None:
    """The day as it is written, whatever the time zone."""
    try:
        date = _read_number(text) if re.fullmatch(r"\d+(\.\d+)?", text) else _parse(text, order)
    except (ValueError, OverflowError):
        return None
    return date if date and (date.day.year in _YEARS or date.day.year == _NO_YEAR) else None


def _read_number(text: str) -> Date | None:
    """By its digits: a year, a spreadsheet's serial number, 20240131, or Unix time."""
    whole = text.partition(".")[0]
    if len(whole) == 4:
        return Date(dt.date(int(whole), 1, 1), Unit.YEAR)
    if len(whole) == 5:
        return Date(dt.date(1899, 12, 30) + dt.timedelta(int(whole)))
    if len(whole) == 8:
        return Date(dt.date.fromisoformat(whole))
    if len(whole) in (9, 10, 12, 13):
        seconds = int(whole) // (1000 if len(whole) > 10 else 1)
        return Date(dt.date(1970, 1, 1) + dt.timedelta(seconds=seconds))
    return None


def _parse(text: str, order: DateOrder) -> Date | None:
    if re.match(r"\d{4}-\d\d-\d\d", text):
        return Date(dt.date.fromisoformat(text[:10]))
    is_sentence = bool(_MONTH_NAME.search(text) and re.search(r"\b\d{4}\b", text))
    day_first = order is DateOrder.DAY_FIRST and not re.match(r"\d{4}", text)
    # What the text leaves out is what differs between two defaults.
    first, second = (
        parser.parse(text, default=default, dayfirst=day_first, ignoretz=True, fuzzy=is_sentence)
        for default in (dt.datetime(_NO_YEAR, 1, 1), dt.datetime(_NO_YEAR + 4, 3, 2))
    )
    if first.month != second.month:
        return None
    return Date(first.date(), Unit.DAY if first.day == second.day else Unit.MONTH)


def _date_text(cell: object) -> str:
    text = (as_string(cell) or "").strip()
    return text if len(text) <= _LONGEST_DATE else "?"


@dataclass(frozen=True)
class Periods:
    """Consecutive days, weeks, months, quarters or years."""

    unit: Unit
    numbers: range
    order: DateOrder

    @property
    def names(self) -> list[str]:
        return [self.unit.name_of(number) for number in self.numbers]

    def day(self, cell: object) -> dt.date | None:
        date = read_date(_date_text(cell), self.order)
        return date.day if date else None

    def index(self, cell: object) -> int | None:
        """None for a cell with no date, or with one outside the periods."""
        day = self.day(cell)
        number = None if day is None else self.unit.number(day)
        return self.numbers.index(number) if number is not None and number in self.numbers else None


class DateSurvey:
    """Add every cell of a column, to learn its range and which of day and month is first."""

    def __init__(self, column: str) -> None:
        self.column = column
        self._dates = {order: Counter[Date]() for order in DateOrder}
        self._proofs: dict[DateOrder, str] = {}  # a cell that fits this order alone
        self._doubtful: str | None = None
        self._first_cell = ""
        self._n_filled = self._n_sure = 0

    def add(self, cell: object) -> None:
        if not (text := _date_text(cell)):
            return
        self._first_cell = self._first_cell or text
        self._n_filled += 1
        dates = [read_date(text, order) for order in DateOrder]
        for order, date in zip(DateOrder, dates, strict=True):
            if date is not None:
                self._dates[order][date] += 1
        if not all(dates):
            return
        has_month_name = bool(_MONTH_NAME.search(text))
        self._n_sure += has_month_name or bool(_SURELY_A_DATE.search(text))
        if not has_month_name and (numbers := _DAY_AND_MONTH.search(text)):
            if int(numbers[1]) > 12 or int(numbers[3]) > 12:
                order = DateOrder.DAY_FIRST if int(numbers[1]) > 12 else DateOrder.MONTH_FIRST
                self._proofs.setdefault(order, text)
            elif dates[0] != dates[1]:
                self._doubtful = self._doubtful or text

    @property
    def holds_dates(self) -> bool:
        return self._n_sure > 0.8 * self._n_filled

    def periods(self, given: DateOrder | None) -> Periods:
        """The shortest that are few enough. Raises a ValueError if the column is in doubt."""
        order = given or self._order()
        dates = self._dates[order]
        if 2 * dates.total() <= self._n_filled or not dates:
            example = f" The first is {self._first_cell!r}." if self._first_cell else ""
            raise ValueError(f"Most cells of the column {self.column!r} are no dates.{example}")
        first, last = _range_without_strays(dates)
        precisions = Counter[Unit]()
        for date, count in dates.items():
            precisions[date.precision] += count
        for unit in list(Unit)[precisions.most_common(1)[0][0] :]:
            numbers = range(unit.number(first), unit.number(last) + 1)
            if len(numbers) <= _MOST_PERIODS:
                break
        return Periods(unit, numbers[-2 * _MOST_PERIODS :], order)

    def _order(self) -> DateOrder:
        if len(self._proofs) == 1 or self._doubtful is None:
            return next(iter(self._proofs), DateOrder.MONTH_FIRST)
        cause = f"{self._doubtful!r} could be day-first or month-first"
        if self._proofs:
            cause += ", and there are both {!r} and {!r}".format(*self._proofs.values())
        raise ValueError(
            f"In the column {self.column!r}, {cause}. Pass --date-order day-first or "
            "--date-order month-first."
        )


def _range_without_strays(dates: Counter[Date]) -> tuple[dt.date, dt.date]:
    """A few rows dated 1970 would otherwise squeeze all the others into one period."""
    ordered = sorted(dates)
    ranks = list(accumulate(dates[date] for date in ordered))
    low, high = (
        next(
            date.day for date, rank in zip(ordered, ranks, strict=True) if rank > share * ranks[-1]
        )
        for share in (0.02, 0.98)
    )
    reach = max(2 * (high - low).days, 366)
    near = [day for day, _ in ordered if (low - day).days <= reach and (day - high).days <= reach]
    return near[0], near[-1]
