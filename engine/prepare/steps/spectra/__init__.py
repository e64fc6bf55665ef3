"""The steps for spectra, which act along each row, and the axis that they share."""
