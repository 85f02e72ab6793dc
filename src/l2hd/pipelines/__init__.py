"""One package for each Kedro pipeline."""
