"""Small charts as inline SVG. A plotting library would take longer to import than a run has."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from l2hd.tables.notes import shorten

LEFT, RIGHT, TOP, BOTTOM = 62, 14, 10, 42


@dataclass(frozen=True)
class Axis:
    """`names`, if given, label the whole numbers from 0."""

    label: str
    low: float
    high: float
    names: Sequence[str] | None = None

    @classmethod
    def around(cls, label: str, *values: np.ndarray, names: Sequence[str] | None = None) -> "Axis":
        low, high = float(np.min(np.concatenate(values))), float(np.max(np.concatenate(values)))
        pad = 0.05 * (high - low) or 0.05 * abs(low) or 1.0
        return cls(label, low - pad, high + pad, names)

    def ticks(self) -> list[tuple[float, str]]:
        if self.names is not None:
            return list(enumerate(self.names))
        power = 10.0 ** math.floor(math.log10((self.high - self.low) / 5))
        step = next(k * power for k in (1, 2, 5, 10) if (self.high - self.low) / (k * power) <= 6)
        multiples = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(k * step, f"{k * step:.6g}") for k in multiples]

    def place(self, values: np.ndarray | float, start: float, end: float) -> np.ndarray:
        return start + (end - start) * (np.asarray(values) - self.low) / (self.high - self.low)


class Chart:
    """Marks take their colours from the CSS class `style`."""

    def __init__(self, x: Axis, y: Axis, width: int = 440, height: int = 320, left: int = LEFT):
        self._x, self._y, self._width, self._height, self._left = x, y, width, height, left
        self._marks: list[str] = []

    def dots(self, x: np.ndarray, y: np.ndarray, style: str) -> "Chart":
        # A line of no length with round caps is a dot, and far shorter to write than a circle.
        return self._path("".join(f"M{point}h0" for point in self._points(x, y)), f"dots {style}")

    def line(self, x: np.ndarray, y: np.ndarray, style: str) -> "Chart":
        return self._path("M" + "L".join(self._points(x, y)), f"line {style}")

    def boxes(self, x: np.ndarray, y: np.ndarray, style: str) -> "Chart":
        """`x` and `y` hold the two ends of each box: (boxes, 2)."""
        outlines = (
            self._points(a[[0, 1, 1, 0]], b[[0, 0, 1, 1]]) for a, b in zip(x, y, strict=True)
        )
        return self._path("".join(f"M{'L'.join(points)}z" for points in outlines), f"boxes {style}")

    def svg(self) -> Markup:
        text = Markup('<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>')
        floor, right = self._height - BOTTOM, self._width - RIGHT
        grid, labels = [f"M{self._left} {TOP}V{floor}H{right}"], []
        for value, name in self._x.ticks():
            x = float(self._x.place(value, self._left, right))
            grid.append(f"M{x:.1f} {TOP}V{floor + 4}")
            labels.append(text.format(x, floor + 17, "middle", name))
        for value, name in self._y.ticks():
            y = float(self._y.place(value, floor, TOP))
            grid.append(f"M{self._left - 4} {y:.1f}H{right}")
            labels.append(text.format(self._left - 7, y + 4, "end", shorten(name, self._left // 7)))
        labels.append(
            text.format((self._left + right) / 2, floor + 35, "middle", shorten(self._x.label, 60))
        )
        upright = text.format(-(floor + TOP) / 2, 12, "middle", shorten(self._y.label))
        return Markup(
            '<svg viewBox="0 0 {} {}" role="img" aria-label="{}"><path class="grid" d="{}"/>{}{}'
            '<g transform="rotate(-90)">{}</g></svg>'
        ).format(
            self._width,
            self._height,
            f"{self._x.label} {self._y.label}".strip(),
            "".join(grid),
            Markup("").join(self._marks),
            Markup("").join(labels),
            upright,
        )

    def _points(self, x: np.ndarray, y: np.ndarray) -> list[str]:
        across = self._x.place(x, self._left, self._width - RIGHT)
        up = self._y.place(y, self._height - BOTTOM, TOP)
        return [f"{a:.1f} {b:.1f}" for a, b in zip(across, up, strict=True)]

    def _path(self, outline: str, style: str) -> "Chart":
        self._marks.append(Markup('<path class="{}" d="{}"/>').format(style, outline))
        return self


def bars(names: Sequence[str], label: str, **series: np.ndarray) -> Markup:
    """Horizontal bars, the first name on top. Each series is named by its style."""
    longest = max(float(values.max(initial=0)) for values in series.values()) or 1.0
    y = Axis("", len(names) - 0.4, -0.6, names)
    left = int(np.clip(7 * max(map(len, names)) + 14, 40, 190))
    chart = Chart(Axis(label, 0, 1.05 * longest), y, height=60 + 22 * len(names), left=left)
    thickness = 0.76 / len(series)
    for index, (style, values) in enumerate(series.items()):
        top = np.arange(len(names))[:, None] - 0.38 + index * thickness
        chart.boxes(values[:, None] * [0, 1], top + np.array([0, thickness]), style)
    return chart.svg()


def histograms(label: str, **series: np.ndarray) -> Markup:
    """Each series as percentages of itself, on shared bins."""
    x = Axis.around(label, *series.values())
    edges = np.linspace(x.low, x.high, 31)
    shares = {k: 100 * np.histogram(v, edges)[0] / max(len(v), 1) for k, v in series.items()}
    tallest = max(share.max() for share in shares.values())
    chart = Chart(x, Axis("% of designs", 0, 1.05 * tallest), height=220)
    for style, share in shares.items():
        chart.boxes(np.column_stack([edges[:-1], edges[1:]]), share[:, None] * [0, 1], style)
    return chart.svg()
