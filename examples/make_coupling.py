"""Writes coupling.csv: 120 made-up runs of a coupling reaction. No real chemistry is behind it.

python examples/make_coupling.py
"""

from pathlib import Path

import numpy as np
import pandas as pd

RUNS = 120
# Each ligand's activity, and the temperature that suits it.
LIGANDS = {
    "XPhos": (0.95, 85),
    "SPhos": (0.8, 95),
    "dppf": (0.6, 105),
    "PPh3": (0.45, 75),
    "None": (0.12, 110),
}
BASES = {"K3PO4": 1.0, "Cs2CO3": 0.85, "Et3N": 0.5}


def true_yield(runs: pd.DataFrame) -> np.ndarray:
    activity, best_temperature = np.array([LIGANDS[name] for name in runs["ligand"]]).T
    heat = np.exp(-(((runs["temperature"] - best_temperature) / 35) ** 2))
    # Salts need some water to dissolve, and the substrate needs dioxane.
    solvent = np.exp(-(((runs["water"] - 20) / 35) ** 2) - ((runs["dioxane"] - 55) / 70) ** 2)
    catalyst = 1 - np.exp(-runs["catalyst_mol_pct"] / 1.2)
    return (100 * activity * runs["base"].map(BASES) * heat * solvent * catalyst).to_numpy()


def make_runs(rng: np.random.Generator) -> pd.DataFrame:
    dioxane, water, _ = np.floor(100 * rng.dirichlet([2, 1.2, 1.5], RUNS)).astype(int).T
    runs = pd.DataFrame(
        {
            "run": np.arange(1, RUNS + 1),
            "ligand": rng.choice(list(LIGANDS), RUNS),
            "base": rng.choice(list(BASES), RUNS),
            "temperature": rng.choice([60, 75, 90, 105, 120], RUNS),
            "catalyst_mol_pct": rng.uniform(0.5, 4, RUNS).round(1),
            "dioxane": dioxane,
            "water": water,
            "toluene": 100 - dioxane - water,
        }
    )
    runs["yield"] = (true_yield(runs) + rng.normal(0, 2, RUNS)).clip(0, 100).round(1)
    return runs


if __name__ == "__main__":
    make_runs(np.random.default_rng(0)).to_csv(
        Path(__file__).with_name("coupling.csv"), index=False
    )
