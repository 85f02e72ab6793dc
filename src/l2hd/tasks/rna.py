"""FLEXS's L14_RNA1 to L14_RNA3: 14 letters that bind a fixed target, scored by ViennaRNA.

The offline sets take a while to draw, so they are packaged. `python -m l2hd.tasks.rna` draws them
again.
"""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd

from l2hd.errors import L2HDError
from l2hd.space import OfflineData, Sequence, Space
from l2hd.tasks.listing import PACKAGED_DATA
from l2hd.tasks.task import Task

TARGETS = {
    "rna1": "GAACGAGGCACAUUCCGGCUCGCCCGGCCCAUGUGAGCAUGGGCCGGACC"
    "CCGUCCGCGCGGGGCCCCCGCGCGGACGGGGGCGAGCCGGAAUGUGCCUC",
    "rna2": "GAGGCACAUUCCGGCUCGCCCCCGUCCGCGCGGGGGCCCCGCGCGGACGG"
    "GGUCCGGCCCGCGCGGGGCCCCCGCGCGGGAGCCGGAAUGUGCCUCGUUC",
    "rna3": "CCGGUGAUACUGUUAGUGGUCACGGUGCAUUUAUAGCGCUAAAGUACAGU"
    "CUUCCCCUGUUGAACGGCGCCAUUGCAUACAGGGCCAGCCGCGUAACGCC",
}
DESIGN = Sequence("sequence", "ACGU", 14)
# BootGen's recipe (Kim et al., 2023).
OFFLINE_ROWS = 5000
OFFLINE_CEILING = 0.12
WORD_MARGIN = 0.02


def load(name: str) -> Task:
    oracle = partial(_oracle, TARGETS[name])
    rows = pd.read_csv(PACKAGED_DATA / f"{name}.csv")
    # Fails now, not after the optimization, if ViennaRNA is missing.
    oracle(rows[:1])
    data = OfflineData(Space((DESIGN,)), rows[[DESIGN.name]], rows["score"].to_numpy())
    return Task(name, data, oracle)


def binding(target: str, sequences: Iterable[str]) -> np.ndarray:
    """Duplex energies, as fractions of a perfect complement's energy over 14 letters."""
    try:
        from RNA import duplexfold
    except ImportError as error:
        raise L2HDError("The RNA tasks need ViennaRNA: run `pip install ViennaRNA`.") from error
    complement = target[::-1].translate(str.maketrans("ACGU", "UGCA"))
    perfect = duplexfold(complement, target).energy * DESIGN.length / len(target)
    return np.array([duplexfold(target, str(each)).energy for each in sequences]) / perfect


def draw_offline_set(target: str, rows: int, seed: int, word_length: int = 6) -> pd.DataFrame:
    """The first `rows` distinct random sequences that score at most the ceiling.

    As few as 1% do. A sequence binds nearly as well as its best word, or better, so those with a
    word well above the ceiling are dropped without being folded.
    """
    word = Sequence("word", DESIGN.alphabet, word_length)
    strong = binding(target, word.to_column(word.every_value())) > OFFLINE_CEILING + WORD_MARGIN
    place_values = 4 ** np.arange(word_length)[::-1]
    rng, kept = np.random.default_rng(seed), dict[str, float]()
    while len(kept) < rows:
        codes = DESIGN.sample(200, rng).astype(int)
        words = np.lib.stride_tricks.sliding_window_view(codes, word_length, 1) @ place_values
        sequences = DESIGN.to_column(codes[~strong[words].any(axis=1)])
        scored = zip(sequences, binding(target, sequences), strict=True)
        kept |= {sequence: score for sequence, score in scored if score <= OFFLINE_CEILING}
    return pd.DataFrame(list(kept.items())[:rows], columns=[DESIGN.name, "score"])


def _oracle(target: str, designs: pd.DataFrame) -> np.ndarray:
    return binding(target, designs[DESIGN.name])


if __name__ == "__main__":
    for task_name, task_target in TARGETS.items():
        offline = draw_offline_set(task_target, OFFLINE_ROWS, seed=0)
        offline.to_csv(PACKAGED_DATA / f"{task_name}.csv", index=False, float_format="%.6f")
