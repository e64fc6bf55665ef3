"""Scenes: pictures with any number of bands, of which each pixel is a row."""
