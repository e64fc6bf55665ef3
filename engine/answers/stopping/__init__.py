"""When to stop labeling."""
