"""A user's columns come out of Parquet as they went in."""

from pathlib import Path

import numpy as np
import pytest
from test_annotate import annotate, quick_loading, rows  # noqa: F401

# ruff: noqa: F811

pa = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")


def write_shards(*shards):
    Path("in").mkdir()
    for number, columns in enumerate(shards):
        parquet.write_table(pa.table({"review": ["Fine."], **columns}), f"in/{number}.parquet")


def test_shards_get_types_that_hold_every_value(annotate):
    write_shards({"n": [1], "tag": [None]}, {"n": [2.75], "tag": ["a"], "late": [True]}, {})
    assert annotate("in", None, "-o", "out.parquet")[0] == 0
    assert parquet.read_table("out.parquet", columns=["n", "tag", "late"]).to_pydict() == {
        "n": [1, 2.75, None],
        "tag": [None, "a", None],
        "late": [None, True, None],
    }


@pytest.mark.parametrize("values", [(1, "one"), (2**60 + 1, 0.5)])
def test_shards_that_no_type_fits_are_refused(annotate, values):
    write_shards(*({"count": [value]} for value in values))
    status, _, err = annotate("in", None, "-o", "out.parquet")
    assert status == 1 and "count" in err and not Path("out.parquet").exists()
    assert tuple(row["count"] for row in rows(annotate("in")[1])) == values


def test_partition_columns_are_kept(annotate):
    columns = {"year": [2023, 2024, None], "shop": ["007", "12", "a/b c"]}
    table = pa.table({"text": ["A", "B", "C"], **columns})
    parquet.write_to_dataset(table, "in", partition_cols=list(columns))
    assert annotate("in", None, "-o", "out.parquet")[0] == 0
    assert parquet.read_table("out.parquet", columns=list(columns)).to_pydict() == columns
    found = rows(annotate("in")[1])
    assert {name: [row[name] for row in found] for name in columns} == columns


def test_partition_columns_of_csv_shards_are_kept(annotate):
    Path("in/year=2024").mkdir(parents=True)
    Path("in/year=2024/0.csv").write_text("text\nFine.\n")
    assert annotate("in", None, "--format", "csv")[1].splitlines()[1].startswith("Fine.,2024,")


def test_categories_tensors_and_far_dates(annotate):
    sizes = pa.DictionaryArray.from_arrays([3, 0, 1], ["S", "M", "L", "XL"], ordered=True)
    tensors = np.arange(12, dtype="float32").reshape(3, 2, 2)
    days = pa.array([0, None, 3_000_000], pa.date32())
    columns = {
        "size": sizes,
        "vector": pa.FixedShapeTensorArray.from_numpy_ndarray(tensors),
        "day": days,
        "days": pa.ListArray.from_arrays([0, 1, 2, 3], days),
        "at": pa.array([1, 2, 3], pa.timestamp("ns", "UTC")),
    }
    parquet.write_table(pa.table({"text": ["A", "B", "C"], **columns}), "in.parquet")
    assert annotate("in.parquet", None, "-o", "out.parquet")[0] == 0
    table = parquet.read_table("out.parquet", columns=list(columns))
    assert table == parquet.read_table("in.parquet", columns=list(columns))
    assert table["size"].chunk(0).dictionary == sizes.dictionary and table["size"].type.ordered
    last = rows(annotate("in.parquet")[1])[-1]
    assert (last["size"], last["vector"]) == ("M", [[8, 9], [10, 11]])
    assert last["day"] == "10183-09-21" and last["days"] == [last["day"]]


def test_an_empty_file_and_an_empty_text_column(annotate):
    table = pa.table({"comment": pa.nulls(1, pa.string()), "said": ["Too loud"]})
    parquet.write_table(table, "in.parquet")
    assert "--text-column" in annotate("in.parquet")[2]
    parquet.write_table(table.slice(0, 0), "in.parquet")
    assert annotate("in.parquet", None, "-o", "out.parquet")[0] == 0
    assert parquet.read_table("out.parquet").column_names[:3] == ["text", "said", "sentiment"]
