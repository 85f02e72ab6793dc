"""L2HD's settings. The defaults are ours; `conf/paper` holds the paper's."""

import math
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from l2hd.errors import require

MAX_BATCH = 10_000


def within(default: float, low: float, high: float = math.inf) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Ranged:
    """Checks the fields that were declared with `within`."""

    def __post_init__(self) -> None:
        for setting in fields(self):
            if "range" in setting.metadata:
                (low, high), value = setting.metadata["range"], getattr(self, setting.name)
                wanted = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
                valid = math.isfinite(value) and low <= value <= high
                require(valid, f"{setting.name} must be {wanted}, not {value}.")


@dataclass(frozen=True)
class EncodingSettings(Ranged):
    form: Literal["onehot", "logit"] = "onehot"
    merge_replicates: bool = True
    unskew: bool = True
    max_rows: int = within(50_000, 2)


@dataclass(frozen=True)
class SurrogateSettings(Ranged):
    """`trend_steps` is the most that each network trains; 0 leaves a plain GP. `caution` weighs
    the penalty for leaving clustered data, in units of the held-out error.
    """

    centres: int = within(384, 2, 4096)
    trend_steps: int = within(800, 0)
    trend_width: int = within(64, 1, 4096)
    caution: float = within(1.0, 0)


@dataclass(frozen=True)
class KernelSettings(Ranged):
    """Draws lie within ± `spread` of the fitted parameters, as a fraction of them. With `fitted`
    off they lie within ± `spread` of a fixed centre, and the remaining settings apply.
    """

    draws: int = within(8, 1, 10_000)
    spread: float = within(0.25, 0, 0.9)
    fitted: bool = True
    centre_continuous: float = within(1.0, 1e-3)
    centre_discrete: float = within(6.25, 1e-3)
    noise: float = within(0.01, 1e-6)
    rows: int = within(15_000, 2, 30_000)
    row_sets: int = within(4, 1)
    tolerance: float = within(0.02, 0, 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        centre = min(self.centre_continuous, self.centre_discrete)
        require(self.spread < centre, "spread must be less than both centres.")


@dataclass(frozen=True)
class PairSettings(Ranged):
    """`stride` is for fitted kernels, and the two step sizes are for fixed ones."""

    pairing: Literal["gp", "halves", "bins"] = "gp"
    starts: int = within(256, 1, 100_000)
    start_from: Literal["highest", "random", "lowest"] = "highest"
    steps: int = within(24, 1, 10_000)
    stride: float = within(0.25, 1e-6)
    step_size_continuous: float = within(0.001, 1e-9)
    step_size_discrete: float = within(0.05, 1e-9)
    margin: float = within(0.001, 0)


@dataclass(frozen=True)
class BridgeSettings(Ranged):
    network: Literal["bayes", "plain"] = "bayes"
    width: int = within(128, 1, 8192)
    hidden_layers: int = within(2, 1, 16)
    epochs: int = within(20, 1)
    epoch_steps: int = within(25, 1)
    batch_size: int = within(128, 1, 65_536)
    learning_rate: float = within(0.005, 1e-9, 1)
    plateau: bool = False
    condition_dropout: float = within(0.15, 0, 1)


@dataclass(frozen=True)
class AdaptSettings(Ranged):
    """The bridge is asked for the pairs' high scores above their `quantile` or, with
    `use_oracle_maximum`, for `alpha` times the task's best score.
    """

    starts: int = within(256, 1)
    samples: int = within(24_576, 1, 1_000_000)
    steps: int = within(6, 1, 1000)
    eta: float = within(1.0, 0, 1)
    guidance: float = within(0.0, -10, 10)
    quantile: float = within(0.6, 0, 1)
    use_oracle_maximum: bool = False
    alpha: float = within(0.8, 0)


@dataclass(frozen=True)
class RefineSettings(Ranged):
    """Further `rounds` of pairs, training and sampling, from the most promising samples. Each has
    `effort` times the draws, starts, moves, epochs and samples of the first.
    """

    rounds: int = within(1, 0, 100)
    effort: float = within(0.5, 0.01, 1)


@dataclass(frozen=True)
class SelectSettings(Ranged):
    """A design counts `optimism` standard errors above its prediction (up to twice that for small
    tables), less `hedge` times its likeness to the designs already chosen.
    """

    n: int = within(128, 1, MAX_BATCH)
    enabled: bool = True
    optimism: float = within(1.5, -10, 10)
    hedge: float = within(6.0, 0, 100)


@dataclass(frozen=True)
class Settings:
    encoding: EncodingSettings = EncodingSettings()
    surrogate: SurrogateSettings = SurrogateSettings()
    kernels: KernelSettings = KernelSettings()
    pairs: PairSettings = PairSettings()
    bridge: BridgeSettings = BridgeSettings()
    adapt: AdaptSettings = AdaptSettings()
    refine: RefineSettings = RefineSettings()
    select: SelectSettings = SelectSettings()

    def __post_init__(self) -> None:
        if self.encoding.form != "onehot":
            require(not self.kernels.fitted, "kernels.fitted needs encoding.form=onehot.")
        if self.bridge.network == "bayes":
            require(self.kernels.fitted, "bridge.network=bayes needs kernels.fitted=true.")
