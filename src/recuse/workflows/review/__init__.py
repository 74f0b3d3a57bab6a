"""`recuse review`: a change in, verified findings out. Start at `flow.py`."""
