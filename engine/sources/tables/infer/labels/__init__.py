"""Where labels come from: a column, a file of their own, or an earlier export."""
