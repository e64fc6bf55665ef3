"""Cells as people type them: names, numbers, spellings and formulas."""
