"""The window. Its modules load pandas and scikit-learn only inside jobs, so that it paints first."""
