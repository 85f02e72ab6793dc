"""Running the bridge backwards, from low designs to high ones, with classifier-free guidance."""

import torch
from torch import Tensor

from l2hd.bridge import schedule
from l2hd.bridge.network import Network


def sample(
    network: Network,
    x_T: Tensor,
    condition: Tensor,
    steps: int,
    eta: float,
    guidance: float,
    trust: Tensor | float = 1.0,
) -> Tensor:
    """The output is (1 + β) conditional − β unconditional, times `trust`.

    A `trust` below 1 flattens a BayesNetwork's prior, which spreads its samples.
    """
    times = torch.linspace(schedule.STEPS - 1, 0, steps, device=x_T.device).round()
    x_t = x_T
    for index, time in enumerate(times):
        step = time.expand(len(x_T), 1)
        output = network(x_t, x_T, step, condition)
        if guidance:
            free = network(x_t, x_T, step, torch.zeros_like(condition))
            output = (1 + guidance) * output - guidance * free
        x_0 = network.denoise(trust * output, x_t, x_T, step)
        if index + 1 < steps:
            m_t, m_s = schedule.mixing(times[index : index + 2])
            noise = network.noise_scale * torch.randn_like(x_T)
            x_t = schedule.reverse(x_t, x_0, x_T, m_t, m_s, noise, eta)
    return x_0
