"""The checks of a review that need no model, and which files a review or a sweep skips."""
