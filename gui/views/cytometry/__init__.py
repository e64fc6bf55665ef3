"""The Gates view: two markers at a time."""
