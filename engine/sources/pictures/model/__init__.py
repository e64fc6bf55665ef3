"""The picture model: getting it, building it and running it."""
