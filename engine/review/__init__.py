"""How far to trust a fit, and which rows deserve a person's time."""
