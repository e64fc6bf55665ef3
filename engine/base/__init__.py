"""What every part builds on: array types, refusals, progress, safe writes and limits."""
