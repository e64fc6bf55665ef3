"""The parts of the window. Each reads the session, and none imports another."""
