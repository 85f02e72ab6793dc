"""What happens around the nodes: versions, MLflow and the terminal."""
