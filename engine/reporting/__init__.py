"""Results in words: the verdict and the run report."""
