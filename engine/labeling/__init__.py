"""The user's own labels, where each row stands, and the rows to look at next."""
