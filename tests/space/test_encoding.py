import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from l2hd.space import Category, Number, Sequence, Space
from l2hd.space.encoding import Encoder

KINDS = [
    lambda name: Number(name, -3, 1e6, step=7),
    lambda name: Number(name, 2, 2),
    lambda name: Category(name, ("only",)),
    lambda name: Category(name, ("a", "None", "c", "d")),
    lambda name: Sequence(name, "ACGT", 3),
]


@pytest.mark.parametrize("form", ["onehot", "logit"])
@settings(max_examples=30, deadline=None, derandomize=True)
@given(kinds=st.lists(st.sampled_from(KINDS), min_size=1, max_size=5), rows=st.integers(1, 30))
def test_decoding_undoes_encoding(form, kinds, rows):
    space, rng = Space(tuple(k(f"v{i}") for i, k in enumerate(kinds))), np.random.default_rng(rows)
    codes = space.sample(rows, rng)
    encoder = Encoder.fit(space, codes, form)
    x, (low, high) = encoder.encode(codes), encoder.box()
    assert (space.repair(encoder.decode(x), rng) == codes).all()
    assert ((low <= x) & (x <= high)).all()


def test_the_box_closes_what_is_not_allowed():
    space = Space(
        (Category("c", ("a", "b"), allowed=("b",)), Sequence("s", "ACG", 2, allowed="AG"))
    )
    encoder = Encoder.fit(space, space.sample(4, np.random.default_rng(0)), "onehot")
    assert encoder.box()[1].tolist() == [0, 1, 1, 0, 1, 1, 0, 1]


def test_the_logit_form_is_design_benchs():
    space = Space((Sequence("s", "ACGT", 5),))
    codes = space.sample(200, np.random.default_rng(0))
    logs = np.log(0.6 * np.eye(4)[codes.astype(int)] + 0.1)
    logits = (logs[..., 1:] - logs[..., :1]).reshape(200, 15)
    expected = torch.tensor((logits - logits.mean(0)) / logits.std(0)).float()
    torch.testing.assert_close(Encoder.fit(space, codes, "logit").encode(codes), expected)
