"""Small problems with known answers, and settings that solve them in about a second."""

from dataclasses import replace

import numpy as np
import pytest

from l2hd.methods.registry import get_method
from l2hd.space import Category, Number, OfflineData, Sequence, Space

SURROGATE = {"hidden": 32, "steps": 120, "learning_rate": 1e-2}
TINY = {
    "bo-qei": SURROGATE
    | {"initial_rows": 24, "rounds": 3, "q": 8, "search_iterations": 10, "fit_iterations": 3},
    "cma-es": SURROGATE | {"generations": 10},
    "reinforce": SURROGATE | {"iterations": 50, "policy_rate": 0.08, "samples_numbers": 64},
    "gradient-ascent": SURROGATE | {"ascent_steps": 100},
    "coms": SURROGATE | {"ascent_steps": 10, "ascent_rate_classes": 0.3, "alpha": 1e-3},
    "cbas": SURROGATE
    | {"vae_steps": 120, "latent": 4, "rounds": 8, "samples": 200, "round_epochs": 5}
    | {"round_rate": 5e-3},
    "mins": {"hidden": 32, "layers": 1, "steps": 300, "learning_rate": 1e-2, "latent": 4}
    | {"critic_steps": 2, "first_temperature": 1.0},
    "roma": SURROGATE
    | {"vae_steps": 150, "vae_hidden": 32, "adapt_steps": 1, "ascent_steps": 40}
    | {"ascent_rate_numbers": 0.03, "ascent_rate_classes": 0.03},
    "ddom": {"hidden": 32, "steps": 300, "learning_rate": 1e-2, "sampling_steps": 30},
    "ict": SURROGATE | {"iterations": 4, "ascent_steps": 40, "ascent_rate_numbers": 0.03},
    "tri-mentoring": SURROGATE
    | {"ascent_steps_numbers": 40, "ascent_steps_classes": 40, "ascent_rate_numbers": 0.03},
    "expt": {"hidden": 64, "width": 32, "feed_forward": 32, "steps": 250}
    | {"context": 48, "targets": 32, "learning_rate": 1e-2},
}
SPACES = {
    "numbers": Space(tuple(Number(name, -3, 3) for name in "abcd")),
    "sequence": Space((Sequence("sequence", "ACG", 6),)),
    "mixed": Space(
        (
            Number("heat", 20, 80, step=5),
            Category("solvent", ("water", "ethanol", "benzene"), allowed=("water", "ethanol")),
            Number("fixed", 7, 7),
            Category("vessel", ("glass",)),
            Sequence("tag", "AC", 2),
        )
    ),
}


@pytest.fixture
def tiny():
    return lambda name, **changes: replace(get_method(name).default, **TINY[name] | changes)


@pytest.fixture
def problem():
    """The worse 70% of 400 random designs, and the objective: the sum of a design's codes."""

    def make(kind):
        space, rng = SPACES[kind], np.random.default_rng(0)
        codes = rng.normal(0, 0.5, (400, 4)) if kind == "numbers" else space.sample(400, rng)
        codes = codes[codes.sum(1) <= np.quantile(codes.sum(1), 0.7)]
        data = OfflineData(space, space.to_frame(codes), codes.sum(1))
        return data, lambda designs: space.to_codes(designs).sum(1)

    return make
