"""Spectra: a table with one in each row, or the files that spectrometers write."""
