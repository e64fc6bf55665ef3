"""What check_windows.py needs of Wine, and the programs that it runs there."""
