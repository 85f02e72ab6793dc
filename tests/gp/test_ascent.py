import torch
from torch.testing import assert_close

from l2hd.gp.ascent import Terrain, climb
from l2hd.gp.interpolation import interpolated

ALL = slice(None)


def linear(weights):
    return lambda x: (x @ weights, weights.expand_as(x).clone())


def test_a_climb_stays_on_allowed_designs_and_reaches_the_best():
    """A category of three whose best class is closed, a category of two, and a number."""
    torch.manual_seed(0)
    terrain = Terrain(
        slot=torch.tensor([0, 0, 0, 1, 1, 2]),
        is_number=torch.tensor([False] * 5 + [True]),
        low=torch.tensor([0.0, 0, 0, 0, 0, -1]),
        high=torch.tensor([1.0, 1, 0, 1, 1, 1]),
        stride=1.0,
    )
    start = torch.tensor([[1.0, 0, 0, 1, 0, 0]]).repeat(3, 1)
    slope = linear(torch.tensor([0.0, 1, 9, 0, 1, 2]))
    ends, values = climb(slope, start, torch.tensor([1, -1, 1]), torch.tensor([60, 60, 0]), terrain)
    assert ends.tolist() == [[0, 1, 0, 0, 1, 1], [1, 0, 0, 1, 0, -1], start[0].tolist()]
    assert values.tolist() == [4, -2, 0]


def count_calls(function):
    calls = []

    def exact(lengthscale, variance, starts=ALL):
        calls.append(starts)
        return function(lengthscale * torch.linspace(2, 1, 40)[starts, None]) + variance

    return exact, calls


def test_interpolation_raises_its_degree_until_the_check_passes():
    torch.manual_seed(0)
    draws = 1 + torch.rand(200, 2).double()
    exact, calls = count_calls(lambda values: torch.sin(2 * values))
    result = interpolated(exact, draws, 1e-3)
    assert 6 < calls.count(ALL) < 50
    assert_close(result, torch.stack([exact(*draw) for draw in draws.tolist()]), atol=5e-3, rtol=0)


def test_a_family_that_is_not_smooth_is_computed_exactly():
    torch.manual_seed(0)
    draws = 1 + torch.rand(100, 2).double()
    exact, _ = count_calls(lambda values: torch.sin(500 * values))
    assert_close(interpolated(exact, draws, 1e-2), torch.stack([exact(*d) for d in draws.tolist()]))
