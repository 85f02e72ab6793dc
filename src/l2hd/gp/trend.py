"""Small ensembles of networks that serve as the GP's prior mean."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import pad, relu, silu

from l2hd.neural import Adam, Layers, dense_layers, run_layers, warm_then_decay
from l2hd.progress import track

LEARNING_RATE = 1e-2
WEIGHT_DECAY = 0.1
TRAITS = 8
# How fast a letter's own weights learn beside its traits.
OWN_PACE = 0.3


@dataclass(frozen=True)
class Windows:
    """Every stretch of `size` letters of the one-hot sequence in columns start … stop.

    `mirrored` reads the reverse complement too, which is the one-hot vector backwards.
    """

    start: int
    stop: int
    classes: int
    size: int
    mirrored: bool = False

    def __call__(self, x: Tensor) -> Tensor:
        """(members, n, columns) → (members, n, windows, size × classes)."""
        overhang = (self.size - 1) // 2 * self.classes
        padded = pad(x[..., self.start : self.stop], (overhang, overhang))
        strands = torch.stack([padded, padded.flip(-1)], 2) if self.mirrored else padded[:, :, None]
        return strands.unfold(-1, self.size * self.classes, self.classes).flatten(2, 3)

    def others(self, x: Tensor) -> Tensor:
        return torch.cat([x[..., : self.start], x[..., self.stop :]], -1)

    def mirror(self, x: Tensor) -> Tensor:
        sequence = x[..., self.start : self.stop].flip(-1)
        return torch.cat([x[..., : self.start], sequence, x[..., self.stop :]], -1)


@dataclass(frozen=True)
class Traits:
    """A few learned numbers for each letter, the same at every position, so that what one position
    teaches about two similar letters carries over to the others.
    """

    start: int
    of_letters: Tensor
    weights: Tensor

    @classmethod
    def create(cls, first_layer: Tensor, start: int, length: int, classes: int) -> "Traits":
        members, _, width = first_layer.shape
        of_letters = first_layer.new_empty(members, 1, classes, TRAITS).normal_(std=TRAITS**-0.5)
        weights = first_layer.new_empty(members, length, TRAITS, width)
        return cls(start, of_letters, weights.normal_(std=(4 * length) ** -0.5))

    def added_to(self, first_layer: Tensor) -> Tensor:
        """An ordinary first layer, so that the fitted network needs no traits."""
        shared = (self.of_letters @ self.weights).flatten(1, 2)
        stop = self.start + shared.shape[1]
        before, own, after = first_layer.tensor_split([self.start, stop], 1)
        return torch.cat([before, shared + OWN_PACE * own, after], 1)


@dataclass(frozen=True)
class Trend:
    """Dense networks. With `windows`, they see the sequence only through `motifs`: features of
    each window, averaged along it, so that a pattern counts wherever it stands.
    """

    layers: Layers
    smooth: bool
    centre: Tensor | None = None
    windows: Windows | None = None
    motifs: Layers = ()

    @classmethod
    def dense(cls, x: Tensor, members: int, hidden: list[int], smooth: bool) -> "Trend":
        """With no hidden layers it is linear."""
        layers = dense_layers([x.shape[1], *hidden, 1], x.device, members)
        # Uncentred, the letters that a library of mutants shares would all move the bias at once.
        return cls(layers, smooth, x.mean(0))

    @classmethod
    def convolutional(
        cls, x: Tensor, members: int, width: int, windows: Windows, additive: bool
    ) -> "Trend":
        motifs = dense_layers([windows.size * windows.classes, width, width], x.device, members)
        inputs = width + x.shape[1] - (windows.stop - windows.start)
        head = [inputs, 1] if additive else [inputs, width, 1]
        return cls(dense_layers(head, x.device, members), False, None, windows, motifs)

    @property
    def members(self) -> int:
        return len(self.layers[0])

    @property
    def name(self) -> str:
        if self.windows is not None:
            return f"{self.windows.size}-letter motif"
        return "linear" if len(self.layers) == 2 else "dense"

    def member(self, index: int) -> "Trend":
        def pick(layers: Layers) -> Layers:
            return tuple(tensor[index : index + 1] for tensor in layers)

        return replace(self, layers=pick(self.layers), motifs=pick(self.motifs))

    def __call__(self, x: Tensor) -> Tensor:
        """(n, columns), or a batch for each member, → (members, n)."""
        x = (x if self.centre is None else x - self.centre).expand(self.members, -1, -1)
        if self.windows is not None:
            windows = self.windows(x)
            found = run_layers(self.motifs, windows.flatten(1, 2), torch.relu_).relu()
            pooled = found.unflatten(1, windows.shape[1:3]).mean(2)
            x = torch.cat([pooled, self.windows.others(x)], -1)
        return run_layers(self.layers, x, silu if self.smooth else relu)[..., 0]

    def fitted(
        self,
        x: Tensor,
        y: Tensor,
        chances: Tensor,
        steps: int,
        batch_size: int,
        traits: Traits | None = None,
    ) -> "Trend":
        """Least squares. Member i draws row j in proportion to chances[i, j]."""

        def current() -> Trend:
            if traits is None:
                return self
            return replace(self, layers=(traits.added_to(self.layers[0]), *self.layers[1:]))

        rows = torch.multinomial(chances, steps * batch_size, replacement=True)
        shared = (traits.of_letters, traits.weights) if traits else ()
        optimiser = Adam(self.layers + self.motifs + shared, WEIGHT_DECAY)
        for step, batch in enumerate(track(rows.split(batch_size, 1), "Fitting the trend")):
            loss = torch.nn.functional.mse_loss(current()(x[batch]), y[batch])
            optimiser.step(loss, LEARNING_RATE * warm_then_decay(step, steps))
        optimiser.finish()
        return current()
