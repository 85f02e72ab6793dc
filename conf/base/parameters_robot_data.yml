# These made the packaged files. The other fields are in src/l2hd/tasks/robots/training.py.
ant_training: {iterations: 300, progress_bonus: 20}
dkitty_training: {iterations: 250, progress_bonus: 300}

# rows, generations, step_size, seed. The defaults are Design-Bench's.
design_search: {}
