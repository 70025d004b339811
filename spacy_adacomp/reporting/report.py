"""A corpus's annotations as one web page."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import Any, NamedTuple, TypeVar

from ..analysis.topics import Topics
from ..display.scale import Scale, Shade, diverging
from ..display.templating import fill
from ..idioms.kinds import kind_in_words
from ..io.rows import Row
from ..training.evaluate.metrics import wilson_interval
from .aspects import find_mentions
from .dates import DateOrder, DateSurvey
from .groups import Groups, GroupSurvey
from .ratings import Ratings, RatingSurvey
from .summary import Summary
from .trends import Trends

T = TypeVar("T")

#: These bound the memory: the keys in each tally.
_CAPACITY, _GROUP_CAPACITY = 50_000, 1_000


class ReportColumn(NamedTuple):
    name: str  # in the file
    shown: str
    is_asked_for: bool = True  # if not, it is left out where it does not fit


@dataclass(frozen=True)
class ReportOptions:
    title: str
    by: list[ReportColumn] = field(default_factory=list)
    dates: ReportColumn | None = None
    date_order: DateOrder | None = None
    ratings: ReportColumn | None = None
    topics: Topics = field(default_factory=Topics)


class Report:
    """Reads the annotations twice, the second time from a temporary file.

    The first reading settles what the counting depends on: the periods, the groups and the scale.

    Attributes:
        n_failed, n_empty, n_unreadable: Rows that are left out. The caller counts the last.
        notes: For the user: the columns that were found by their names, and then left out.
    """

    def __init__(self, options: ReportOptions) -> None:
        self.options = options
        self.overall = Summary(options.topics, _CAPACITY, n_quotes=3)
        self.groups: list[Groups] = []
        self.trends: Trends | None = None
        self.ratings: Ratings | None = None
        self.n_failed = self.n_empty = self.n_unreadable = 0
        self.notes: list[str] = []

    def read(self, annotations: Iterable[dict[str, Any]]) -> None:
        """Rows in the form that `io.annotations.read_annotation` gives."""
        with TemporaryFile() as spool:
            count = 0
            for annotation in self._survey(annotations):
                pickle.dump(annotation, spool)
                count += 1
            spool.seek(0)
            for _ in range(count):
                self._add(pickle.load(spool))

    def _survey(self, annotations: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        """Yields those that count, and at their end sets up the sections."""
        options = self.options
        groups = [(column, GroupSurvey(column.shown)) for column in options.by]
        dates = [(column, DateSurvey(column.shown)) for column in filter(None, [options.dates])]
        stars = [(column, RatingSurvey(column.shown)) for column in filter(None, [options.ratings])]
        surveys: list[tuple[ReportColumn, Any]] = [*groups, *dates, *stars]
        is_empty = True
        for annotation in annotations:
            if annotation["error"] is not None:
                self.n_failed += 1
            elif not annotation["text"].strip():
                self.n_empty += 1
            else:
                for column, survey in surveys:
                    survey.add(_cell(annotation, column))
                is_empty = False
                yield annotation
        if is_empty:
            return
        order = options.date_order
        self.groups = [survey.groups(order, self._new_group) for _, survey in groups]
        for column, of_dates in dates:
            if periods := self._if_fitting(column, of_dates.periods, order):
                self.trends = Trends(column.shown, periods)
        for column, of_stars in stars:
            if scale := self._if_fitting(column, of_stars.scale):
                self.ratings = Ratings(column.shown, scale)

    def _if_fitting(self, column: ReportColumn, settle: Callable[..., T], *args: Any) -> T | None:
        try:
            return settle(*args)
        except ValueError as error:
            if column.is_asked_for:
                raise
            self.notes.append(f"left out a section. {error}")
            return None

    def _new_group(self) -> Summary:
        return Summary(self.options.topics, _GROUP_CAPACITY, n_quotes=1)

    def _add(self, annotation: Mapping[str, Any]) -> None:
        options, period = self.options, None
        if self.trends and options.dates:
            period = self.trends.add(_cell(annotation, options.dates), annotation["sentiment"])
        if self.ratings and options.ratings:
            self.ratings.add(_cell(annotation, options.ratings), annotation)
        mentions = find_mentions(annotation, options.topics)
        self.overall.add(annotation, mentions, period)
        for column, groups in zip(options.by, self.groups, strict=True):
            groups.summary_of(_cell(annotation, column)).add(annotation, mentions, None)

    @property
    def left_out(self) -> str:
        """Such as "2 empty texts, 1 unreadable row"."""
        counts = {
            "empty text{}": self.n_empty,
            "row{} that annotate could not score": self.n_failed,
            "unreadable row{}": self.n_unreadable,
        }
        return ", ".join(f"{n:,} {what.format('s' * (n > 1))}" for what, n in counts.items() if n)

    def to_html(self, top: int) -> str:
        """With the `top` commonest entries in each list."""
        helpers = {"diverging": diverging, "interval": wilson_interval, "in_words": kind_in_words}
        return fill("report.html", report=self, shades=self._label_shades(), top=top, **helpers)

    def _label_shades(self) -> dict[str, Shade]:
        """In order. The rows do not give a label's value, so its texts' mean stands for it."""
        means = {label: entry.mean for label, entry in self.overall.labels.ranked()}
        if None in means.values():
            scale = Scale(tuple(means), None)
            return {label: scale.shade(label) for label in means}
        ordered = sorted((mean or 0, label) for label, mean in means.items())
        return {label: diverging(mean) for mean, label in ordered}


def _cell(annotation: Any, column: ReportColumn) -> object:
    """In the output of 0.1.0, a user's column `aspects` is read as `input_aspects`."""
    return annotation.get(f"input_{column.name}", Row(0, annotation).get(column.name))
