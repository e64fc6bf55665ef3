"""The labeling methods: one file each, listed in `catalog.METHODS`, all keeping `contract.py`."""
