"""The rows as a table, sharing the one selection."""
