"""How a claim about accuracy is checked: folds, hidden labels, calibration and intervals. It runs no method."""
