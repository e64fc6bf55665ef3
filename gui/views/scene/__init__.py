"""The Scene view: the picture, its labels, and a brush to paint them with."""
