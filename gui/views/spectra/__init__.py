"""The Spectra view."""
