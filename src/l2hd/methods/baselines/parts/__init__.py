"""What several baselines have in common: data as tensors, networks, training and ascent."""
