"""The numbers that describe a picture."""
