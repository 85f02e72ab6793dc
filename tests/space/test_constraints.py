import itertools
from math import inf

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from l2hd.space import Category, Condition, Forbidden, Linear, Mutations, Number, Sequence, Space


def numbers(*variables, rules):
    weights, low, high = zip(*rules, strict=True)
    return Space(variables, (Linear(tuple(v.name for v in variables), weights, low, high),))


def on_allowed_values(space, codes):
    rng = np.random.default_rng(0)
    return (Space(space.variables).repair(codes, rng) == codes).all()


def as_set(codes):
    return set(map(tuple, codes.tolist()))


LINEAR_SPACES = {
    "mixture": numbers(*(Number(n, 0, 1, 0.01) for n in "abc"), rules=[((1, 1, 1), 1, 1)]),
    "wide mixture": numbers(
        *(Number(f"x{i}", 0, 40, 0.1) for i in range(60)), rules=[((1,) * 60, 100, 100)]
    ),
    "mixed steps": numbers(
        Number("a", 0, 100, 5),
        Number("b", 0, 60, 2),
        Number("c", 10, 50, levels=(10, 25, 50)),
        rules=[((1, 1, 1), 100, 100)],
    ),
    "shared columns": numbers(
        *(Number(n, 0, 1, 0.05) for n in "abcde"),
        rules=[
            ((1, 1, 1, 0, 0), 1, 1),
            ((0, 0, 1, 1, 1), 1.2, 1.2),
            ((2, 0, 0, -1, 0), 0.1, inf),
            ((0, 1, 0, 0, 1), -inf, 0.9),
        ],
    ),
    "continuous": numbers(
        *(Number(n, 0, 1) for n in "abcd"),
        rules=[((1, 1, 1, 1), 1, 1), ((0.37, -0.81, 0.2, 0), 0.1, 0.1), ((0, 1, 0, 1), 0.2, 0.3)],
    ),
    "whole and continuous": numbers(
        Number("a", 0, 10, 1),
        Number("b", 0, 0.5),
        Number("c", 0, 1e4),
        rules=[((1, 1, 1e-4), 7.3, 7.3)],
    ),
    "uneven weights": numbers(*(Number(n, 0, 50, 1) for n in "abc"), rules=[((3, 5, 7), 200, 200)]),
}


@pytest.mark.parametrize("name", LINEAR_SPACES)
def test_repair_lands_on_the_grid_and_the_rules(name):
    space, rng = LINEAR_SPACES[name], np.random.default_rng(0)
    codes = space.sample(500, rng)
    assert len(codes) >= 475
    assert on_allowed_values(space, codes)
    (rules,) = space.constraints
    sums = codes @ np.array(rules.weights).T
    assert (sums >= np.array(rules.low) - 1e-7).all()
    assert (sums <= np.array(rules.high) + 1e-7).all()
    assert (space.repair(codes, rng) == codes).all()


def test_a_mixture_is_repaired_to_the_nearest_point():
    repaired = LINEAR_SPACES["mixture"].repair(
        np.array([[0.8, 0.6, 0.0]]), np.random.default_rng(0)
    )
    assert repaired.tolist() == [[0.6, 0.4, 0.0]]


def test_a_mixture_is_listed_although_its_grid_is_too_large():
    assert len(LINEAR_SPACES["mixture"].every_design(20_000)) == 101 * 102 // 2
    assert LINEAR_SPACES["mixture"].every_design(5_000) is None


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(
        st.tuples(*[st.integers(-3, 3)] * 3, st.integers(-4, 9), st.integers(0, 3)),
        min_size=1,
        max_size=2,
    )
)
def test_listing_and_sampling_agree_with_brute_force(rows):
    space = numbers(
        *(Number(n, 0, 4, 1) for n in "abc"), rules=[(r[:3], r[3], r[3] + r[4]) for r in rows]
    )
    expected = {
        x
        for x in itertools.product(range(5), repeat=3)
        if all(r[3] <= np.dot(r[:3], x) <= r[3] + r[4] for r in rows)
    }
    assert as_set(space.every_design(1000)) == expected
    sampled = as_set(space.sample(64, np.random.default_rng(0)))
    assert sampled <= expected
    assert bool(sampled) == bool(expected)


def test_forbidden_combinations_hold_together_with_a_mixture():
    space = Space(
        (Category("solvent", ("water", "oil")), Number("a", 0, 1, 0.1), Number("b", 0, 1, 0.1)),
        (
            Forbidden((Condition("solvent", ("water",)), Condition("a", ranges=((0.5, inf),)))),
            Linear(("a", "b"), ((1, 1),), (1,), (1,)),
        ),
    )
    codes = space.sample(400, np.random.default_rng(0))
    designs = space.to_frame(codes)
    assert len(designs) > 380
    assert designs[designs.solvent == "water"].a.max() == 0.4
    assert as_set(codes) == as_set(space.every_design(1000))
    assert len(as_set(codes)) == 11 + 5


def test_mutants_keep_to_the_limit_the_positions_and_the_allowed_letters():
    space = Space(
        (Sequence("s", "ACGTN", 5, allowed="ACGT"),), (Mutations("s", "AAAAA", 2, (0, 2, 3)),)
    )
    expected = {
        f"{a}A{b}{c}A" for a, b, c in itertools.product("ACGT", repeat=3) if "A" in (a, b, c)
    }
    assert sorted(space.to_frame(space.every_design(100)).s) == sorted(expected)
    rng = np.random.default_rng(0)
    repaired = space.repair(rng.integers(5, size=(3000, 5)).astype(float), rng)
    assert set(space.to_frame(repaired).s) == expected


def test_steps_give_the_numbers_that_people_type():
    values = Number("x", 1_000_000.01, 1_000_000.5, 0.01).every_value()[:, 0]
    assert values.tolist() == [float(f"1000000.{k:02}") for k in range(1, 51)]
