"""`recuse work`: from a request to a commit, test first. Start at `flow.py`."""
