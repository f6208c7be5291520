"""Principal components: the public `pca`, and its `exact` eigendecomposition."""
