"""L2HD assembled from its stages, the baselines, and the selection step that they share."""
