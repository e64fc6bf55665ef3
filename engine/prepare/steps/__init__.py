"""One step of preparation a file, each with a line in `catalog.STEPS`."""
