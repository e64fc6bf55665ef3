"""The Compare workspace: set up an experiment, watch its results fill in, and export them."""
