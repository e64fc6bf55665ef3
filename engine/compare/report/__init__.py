"""A comparison's summary, tables and charts, and the files that they are written to."""
