"""Gaussian-process means, and the low/high pairs found by climbing and descending them."""
