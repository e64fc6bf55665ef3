"""Files to a `Dataset`, and results back to files: one subpackage for each kind of source."""
