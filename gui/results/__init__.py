"""The Results page: what goes into a paper."""
