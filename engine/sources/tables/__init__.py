"""Files to tables (cells as typed), tables to datasets (matrix and labels), and results back to files."""
