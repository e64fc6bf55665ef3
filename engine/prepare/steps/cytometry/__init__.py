"""Steps for cytometry and single cells."""
