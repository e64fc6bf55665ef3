"""The window. Its modules load pyarrow and scikit-learn only inside jobs, so that it paints first."""
