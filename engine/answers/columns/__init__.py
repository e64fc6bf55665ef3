"""What tells the classes apart."""
