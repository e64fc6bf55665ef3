"""From the scores of single runs to means, paired tests and ranks."""
