"""Splitting a report by the values of a column."""

import re
from collections.abc import Callable
from typing import Any

from ..display.wording import folded
from ..io.annotations import as_string
from .dates import DateOrder, DateSurvey, Periods
from .summary import Summary

MOST_GROUPS = 200


def _name(cell: object) -> str:
    return (as_string(cell) or "").strip()


class GroupSurvey:
    """Add every cell of a column, to learn whether it has few values, or else holds dates."""

    def __init__(self, column: str) -> None:
        self.column = column
        self._names: set[str] = set()
        self._dates: DateSurvey | None = DateSurvey(column)
        self._n_filled = 0

    def add(self, cell: object) -> None:
        name = _name(cell)
        if len(self._names) <= MOST_GROUPS:
            self._names.add(folded(name))
        if self._dates is not None and name:
            self._dates.add(name)
            self._n_filled += 1
            if self._n_filled == 1000 and not self._dates.holds_dates:
                self._dates = None  # reading dates is slow

    def groups(self, order: DateOrder | None, new_summary: Callable[[], Summary]) -> "Groups":
        periods = self._dates.periods(order) if self._dates and self._dates.holds_dates else None
        are_many = len(self._names) > MOST_GROUPS
        if are_many and periods is None:
            raise ValueError(
                f"The column {self.column!r} has over {MOST_GROUPS} different values, which "
                "is too many to split by. Choose another, or group its values first."
            )
        return Groups(self.column, new_summary, periods, by_period=are_many)


class Groups:
    """A summary for each value of a column; or with `by_period`, for each period of its dates."""

    def __init__(
        self,
        column: str,
        new_summary: Callable[[], Summary],
        periods: Periods | None,
        *,
        by_period: bool,
    ) -> None:
        self.column, self._new_summary, self._periods = column, new_summary, periods
        self._period_names = periods.names if periods and by_period else None
        self._groups: dict[str, tuple[str, Summary]] = {}  # "north" joins the group "North"

    def summary_of(self, cell: object) -> Summary:
        name = _name(cell)
        if self._periods and self._period_names:
            index = self._periods.index(name)
            name = "" if index is None else self._period_names[index]
        if folded(name) not in self._groups:
            self._groups[folded(name)] = name, self._new_summary()
        return self._groups[folded(name)][1]

    def ordered(self) -> list[tuple[str, Summary]]:
        """Dates in their order, "week 2" before "week 10", and no name last."""
        return sorted(self._groups.values(), key=lambda group: self._rank(group[0]))

    def _rank(self, name: str) -> tuple[Any, ...]:
        if self._period_names and name:
            return 0, self._period_names.index(name)
        if self._periods and (day := self._periods.day(name)):
            return 0, day.toordinal(), name
        parts = re.findall(r"\d+|\D+", folded(name))
        return 1, not name, [(not p.isdigit(), len(p) * p.isdigit(), p) for p in parts]
