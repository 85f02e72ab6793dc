# The defaults are in src/l2hd/pipelines/ablations/studies.py.

# tasks, seeds             as for the benchmark
# studies                  any of steps, starts, pairing, start_from, few_shot, guidance, selection, bridge
# steps, starts, guidance  the values to try, besides the one in use
# few_shot_fraction        the share of the offline designs that keeps its score
ablations: {}
