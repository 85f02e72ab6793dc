"""The baseline for tables: BayBE's default recommender on a table of factors.

    python benchmarks/baybe_call.py TABLE TARGET N

Run it with an interpreter that has `baybe`. It prints the seconds of the call, without imports.
"""

import sys
import time

import pandas as pd
from baybe import Campaign
from baybe.parameters import CategoricalParameter, NumericalDiscreteParameter
from baybe.recommenders import BotorchRecommender
from baybe.searchspace import SearchSpace
from baybe.targets import NumericalTarget

# BayBE imports these on first use, which would count against it.
import botorch.optim  # noqa: F401  # isort: skip

table, target, n = pd.read_csv(sys.argv[1]), sys.argv[2], int(sys.argv[3])
start = time.perf_counter()
parameters = [
    (NumericalDiscreteParameter if column.dtype.kind in "if" else CategoricalParameter)(
        name, sorted(set(column))
    )
    for name, column in table.drop(columns=target).items()
]
campaign = Campaign(
    SearchSpace.from_product(parameters),
    NumericalTarget(target).to_objective(),
    BotorchRecommender(),
    allow_recommending_already_measured=False,
)
campaign.add_measurements(table)
campaign.recommend(n)
print(time.perf_counter() - start)
