"""The conditional Brownian bridge that carries low-scoring designs to high-scoring ones."""
