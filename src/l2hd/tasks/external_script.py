"""Runs in the design-bench package's own environment, which may be as old as Python 3.6.

usage: external_script.py TASK SEED OUTPUT.npz [DESIGNS.npy]

Writes the task's offline data or, given designs, their scores. It must not import l2hd.
"""

import sys


def main(name: str, seed: str, output: str, designs: str = "") -> None:
    import design_bench
    import numpy as np

    # design-bench draws its subsamples from NumPy's global generator.
    np.random.seed(int(seed))
    task = design_bench.make(name)
    if designs:
        x = np.load(designs).astype(task.input_dtype).reshape(-1, *task.input_shape)
        np.savez(output, y=task.predict(x))
        return
    x, y = task.x, task.y
    task.dataset.subsample()  # With no limits, this shows every row.
    every_y = task.y
    classes = task.num_classes if task.is_discrete else 0
    np.savez(output, x=x, y=y, classes=classes, range=[every_y.min(), every_y.max()])


if __name__ == "__main__":
    # This folder's modules must not shadow the environment's own.
    del sys.path[0]
    main(*sys.argv[1:])
