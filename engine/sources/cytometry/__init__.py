"""Cytometry and single cells: FCS files, tables of events, and .h5ad."""
