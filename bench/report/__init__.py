"""Runs the suites of shoal-bench-peers, judges them, and writes the page of figures."""
