"""Reading HTML in tests."""

from html.parser import HTMLParser

_ROW, _CELL = "\x01", "\x02"


class Page(HTMLParser):
    """The tags of some markup, and the text in the elements of each tag and class."""

    def __init__(self, markup):
        super().__init__()
        self.tags, self.texts, self._open = set(), {}, []
        self.feed(markup)
        assert not self._open

    def __getitem__(self, name):
        return ["".join(parts) for parts in self.texts.get(name, [])]

    def rows(self, name, index):
        """Those of a table, with a bar between cells."""
        rows = "".join(self.texts[name][index]).split(_ROW)[1:]
        return ["|".join(cell.strip() for cell in row.split(_CELL)[1:]) for row in rows]

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.handle_data({"tr": _ROW, "th": _CELL, "td": _CELL}.get(tag, ""))
        if tag not in ("meta", "link"):
            self._open.append((tag, parts := []))
            for name in tag, *dict(attrs).get("class", "").split():
                self.texts.setdefault(name, []).append(parts)

    def handle_endtag(self, tag):
        assert self._open.pop()[0] == tag

    def handle_data(self, data):
        for _, parts in self._open:
            parts.append(data)
