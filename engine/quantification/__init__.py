"""How common each class is, allowing for the classifier's errors. Arrays only; docs/shares.md has the mathematics."""
