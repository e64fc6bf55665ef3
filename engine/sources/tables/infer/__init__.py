"""The guesses about a table: its header, its label column and what each column is for."""
