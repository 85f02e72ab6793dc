import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import save_file

from l2hd.datasets import records
from l2hd.datasets.records import read_record, write_record
from l2hd.errors import L2HDError
from l2hd.space import Category, Number, OfflineData, Sequence, Space

SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
NESTED = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("records") / "value.safetensors"


def round_trip(value, path):
    write_record(value, path)
    return read_record(path)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(value=NESTED)
def test_plain_values_come_back_the_same(value, path):
    assert repr(round_trip(value, path)) == repr(value)


def test_offline_data_keeps_its_types_and_spellings(path):
    variables = Number("t", 0, np.inf), Category("ligand", ("None", "01")), Sequence("s", "AN", 2)
    designs = pd.DataFrame({"t": [0.1 + 0.2, 1e30], "ligand": ["None", "01"], "s": ["NA", "AA"]})
    data = OfflineData(Space(variables), designs, np.array([1.5, np.nan]), aim=np.float64(2))
    loaded = round_trip(data, path)
    assert (loaded.space, loaded.aim) == (data.space, 2)
    pd.testing.assert_frame_equal(loaded.designs, designs)
    np.testing.assert_array_equal(loaded.scores, data.scores)


def test_tables_keep_gaps_and_may_be_empty(path):
    table = pd.DataFrame({"a": ["x", None], "b": [True, False], 3: [1, 2]}, index=[7, 2])
    pd.testing.assert_frame_equal(round_trip(table, path), table)
    pd.testing.assert_frame_equal(round_trip(table.head(0), path), table.head(0))


@pytest.mark.parametrize(
    "tensor",
    [torch.arange(6.0).reshape(2, 3).T, torch.tensor(2), torch.empty(0, 3), torch.ones(2).bool()],
)
def test_tensors_keep_shape_and_type(tensor, path):
    torch.testing.assert_close(round_trip(tensor, path), tensor, rtol=0, atol=0)


def test_no_flipped_bit_or_cut_gives_a_wrong_value(path):
    write_record((Number("x", 0, 1), np.arange(4.0)), path)
    intact = path.read_bytes()
    for at in range(len(intact)):
        for damaged in intact[:at], intact[:at] + bytes([intact[at] ^ 1]) + intact[at + 1 :]:
            path.write_bytes(damaged)
            with pytest.raises(L2HDError, match=r"value\.safetensors .* Run the whole pipeline"):
                read_record(path)


def test_another_format_is_named(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(records, "FORMAT", "0")
        write_record(1, path)
    with pytest.raises(L2HDError, match="has format 0"):
        read_record(path)


@dataclass
class Foreign:
    x: int


def test_a_foreign_class_is_stored_but_not_rebuilt(path):
    with pytest.raises(L2HDError, match="Foreign, which is not one of l2hd's dataclasses"):
        round_trip(Foreign(1), path)


@pytest.mark.parametrize("name", ["fractions:Fraction", "l2hd.plugins:Path", "l2hd.errors:require"])
def test_only_our_dataclasses_are_called(name, path):
    arrays = {"structure": np.frombuffer(json.dumps(["record", name, {}]).encode(), np.uint8)}
    save_file(arrays, path, {"format": records.FORMAT, "checksum": records._checksum(arrays)})
    with pytest.raises(L2HDError, match="not one of l2hd's dataclasses"):
        read_record(path)
