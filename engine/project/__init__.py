"""Projects: a table, its edits and its results in one file, which can also label a new batch."""
