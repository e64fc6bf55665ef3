"""Find the table among the cells of a file: its header, and the rows that are samples."""
