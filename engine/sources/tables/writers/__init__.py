"""A writer for each export format."""
