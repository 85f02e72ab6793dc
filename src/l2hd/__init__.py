"""Offline design optimization by low- to high-value diffusion."""
