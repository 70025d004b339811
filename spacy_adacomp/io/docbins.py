"""Joining DocBins in constant memory, where `DocBin.merge` would hold them all."""

import struct
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

import srsly

#: A DocBin is a zipped msgpack map. Its other values are bytes or lists, which join end to end.
_SHARED = "version", "attrs"
# The type bytes of msgpack's containers with 32-bit lengths.
_BYTES, _LIST, _MAP = 0xC6, 0xDD, 0xDF


def join_docbins(chunks: Callable[[], Iterator[bytes]], stream: BinaryIO) -> None:
    """Write one DocBin. `chunks` gives the parts, and is called once for each key."""
    zipper = zlib.compressobj(level=3)
    for data in _pack(lambda: (srsly.msgpack_loads(zlib.decompress(c)) for c in chunks())):
        stream.write(zipper.compress(data))
    stream.write(zipper.flush())


def _pack(parts: Callable[[], Iterator[Any]]) -> Iterator[bytes]:
    first, lengths = next(parts()), Counter[str]()
    for part in parts():
        lengths.update({key: len(value) for key, value in part.items()})
    if max(lengths.values()) >= 2**32:
        raise ValueError("A .spacy file holds about 40 million tokens. Split the input.")
    yield struct.pack(">BI", _MAP, len(first))
    for key, value in first.items():
        yield srsly.msgpack_dumps(key)
        if key in _SHARED:
            yield srsly.msgpack_dumps(value)
        elif isinstance(value, bytes):
            yield struct.pack(">BI", _BYTES, lengths[key])
            yield from (part[key] for part in parts())
        else:
            yield struct.pack(">BI", _LIST, lengths[key])
            yield from (b"".join(map(srsly.msgpack_dumps, part[key])) for part in parts())
