"""Runs the suites of shoal-bench-peers, and writes their figures into the performance page."""
