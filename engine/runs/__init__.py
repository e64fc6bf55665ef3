"""One run, measured round by round, and the result that it leaves."""
