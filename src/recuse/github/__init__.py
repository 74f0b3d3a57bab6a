"""GitHub: where a pull request is, and its API."""
