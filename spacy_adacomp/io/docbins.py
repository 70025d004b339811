"""Joining DocBins in constant memory, where `DocBin.merge` would hold them all."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

import srsly
import srsly.msgpack

#: A DocBin is a zipped msgpack map. Its other values are bytes or lists, which join end to end.
_SHARED = "version", "attrs"
#: Starts a long string of bytes. The library packs one only when it is whole in memory.
_BIN_32 = b"\xc6"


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
    packer = srsly.msgpack.Packer(use_bin_type=True)
    yield packer.pack_map_header(len(first))
    for key, value in first.items():
        yield packer.pack(key)
        if key in _SHARED:
            yield packer.pack(value)
        elif isinstance(value, bytes):
            yield _BIN_32 + lengths[key].to_bytes(4)
            yield from (part[key] for part in parts())
        else:
            yield packer.pack_array_header(lengths[key])
            yield from (b"".join(map(srsly.msgpack_dumps, part[key])) for part in parts())
