"""Where the tensors live, and where the randomness comes from."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@contextmanager
def seeded(seed: int, stage: str) -> Iterator[np.random.Generator]:
    """Seed torch for one stage, and give the caller's random state back afterwards.

    Each stage has a stream of its own, so that a run resumed halfway gives the same result.
    """
    rng = np.random.default_rng([seed, zlib.crc32(stage.encode())])
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(int(rng.integers(2**63)))
        yield rng
