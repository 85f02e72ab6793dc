# The defaults are in src/l2hd/pipelines/benchmark/settings.py. After --params, separate a list's
# items with spaces: --params "benchmark.tasks=tfbind8 rna1,benchmark.seeds=3".

# tasks, methods   lists of names
# seeds            runs seeds 0 to N-1
# seeds_for        other counts for some methods, as in {l2hd: 8}
# method_settings  overrides for baselines, as in {coms: {steps: 20}}
benchmark: {}

# For the ablations too.
# workers          local single-core workers; by default one a core, and at most one for each 2 GB
# scheduler        the address of a Dask scheduler to use instead
# patience         seconds to wait when the cluster has no worker
# finished_only    run nothing, and make the tables from the finished cells
# any_code         count a cell as finished even if the code has changed since
cells: {}
