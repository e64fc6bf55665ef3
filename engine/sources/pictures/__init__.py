"""Pictures as a source: a folder of them, or a table with a column of their paths."""
