"""The fixed controller that drives every design: a perceptron in Design-Bench's layout."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from l2hd.tasks.robots.robot import ACTIONS

_KEYS = [(f"base_network.network.{n}.weight", f"base_network.network.{n}.bias") for n in (0, 2, 4)]


@dataclass(frozen=True, eq=False)
class Policy:
    """Two ReLU layers, then tanh of the first 12 of 24 outputs. Weights are (outputs, inputs)."""

    layers: tuple[tuple[np.ndarray, np.ndarray], ...]

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        hidden = observation
        for weight, bias in self.layers[:-1]:
            hidden = np.maximum(weight.dot(hidden) + bias, 0.0)
        weight, bias = self.layers[-1]
        return np.tanh((weight.dot(hidden) + bias)[:ACTIONS])

    @property
    def fingerprint(self) -> str:
        content = b"".join(array.tobytes() for layer in self.layers for array in layer)
        return hashlib.sha256(content).hexdigest()

    @classmethod
    def with_one_hidden_layer(
        cls, weight: np.ndarray, bias: np.ndarray, output: np.ndarray
    ) -> Policy:
        """`tanh(output @ relu(weight @ observation + bias))`, by z = relu(z) - relu(-z)."""
        zero = np.zeros(2 * ACTIONS)
        difference = np.kron([[1.0, -1.0], [0.0, 0.0]], np.eye(ACTIONS))
        return cls(((weight, bias), (np.vstack([output, -output]), zero), (difference, zero)))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], inputs: int | None = None) -> Policy:
        """Hidden widths come from the arrays. Raises ValueError if they are no such network."""
        layers = []
        for keys in _KEYS:
            if missing := [key for key in keys if key not in arrays]:
                raise ValueError(f"it has no array {missing[0]}")
            weight, bias = (np.asarray(arrays[key], dtype=np.float64) for key in keys)
            inputs = inputs or weight.shape[-1]
            if bias.ndim != 1 or weight.shape != (len(bias), inputs):
                raise ValueError(
                    f"{keys[0]} has shape {weight.shape} and its bias {bias.shape}, "
                    f"which is no layer with {inputs} inputs"
                )
            if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
                raise ValueError(f"{keys[0]} or its bias is not finite")
            layers.append((weight, bias))
            inputs = len(bias)
        if inputs != 2 * ACTIONS:
            raise ValueError(f"its last layer has {inputs} outputs, not {2 * ACTIONS}")
        return cls(tuple(layers))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            key: array
            for keys, layer in zip(_KEYS, self.layers, strict=True)
            for key, array in zip(keys, layer, strict=True)
        }
