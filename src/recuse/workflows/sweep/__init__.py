"""`recuse sweep`: a question in, each place that answers it out. Start at `flow.py`."""
