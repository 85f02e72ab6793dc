task: tfbind8              # `l2hd tasks` lists them
method: l2hd               # any other name runs the baseline pipeline
seed: 0
preset: default            # a baseline's settings: default or paper; `--env paper` sets it
labelled_fraction: 1.0     # below 1, only this share of the offline designs keeps its score
controls: true             # also score random designs, for comparison
design_bench_data: null    # an existing design_bench_data folder; else $DESIGN_BENCH_DATA
design_bench_python: null  # the interpreter that has design-bench, for design-bench-<NAME>

# Overrides for a baseline's settings, as in `--params method=coms,method_settings.steps=20`.
method_settings: {}

# L2HD's settings go under encoding, surrogate, kernels, pairs, bridge, adapt, refine and select,
# as in `--params adapt.guidance=2`. src/l2hd/methods/settings.py has their defaults and meanings.
