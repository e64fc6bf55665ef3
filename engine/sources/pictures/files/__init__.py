"""Find picture files, and turn any of them into 8-bit color."""
