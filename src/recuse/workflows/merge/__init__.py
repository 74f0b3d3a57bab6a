"""A merge, from its base to its commit. `flow.py` reads from top to bottom; start there."""
