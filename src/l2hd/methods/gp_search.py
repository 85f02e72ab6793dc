"""The `gp-search` control: L2HD's GP and selection, with no bridge."""

import pandas as pd

from l2hd.methods import stages
from l2hd.methods.interface import Method, Request
from l2hd.methods.runtime import device, moved, seeded
from l2hd.methods.search import search
from l2hd.methods.settings import Settings, SurrogateSettings
from l2hd.space import OfflineData


def propose(data: OfflineData, options: SurrogateSettings, request: Request) -> pd.DataFrame:
    settings = Settings(surrogate=options)
    problem = stages.encode(data, settings, request.seed)
    surrogate = moved(stages.fit_surrogate(problem, settings, request.seed), device())
    with seeded(request.seed, "search") as rng:
        return data.space.to_frame(search(problem, surrogate, request.n, rng))


METHOD = Method(propose, SurrogateSettings(), SurrogateSettings())
