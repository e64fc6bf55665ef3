"""The largest job that Fewlabel takes on."""

MAX_ROWS = 5_000_000
MAX_COLUMNS = 100_000
MAX_CLASSES = 1_000
