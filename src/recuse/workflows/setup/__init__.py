"""Fit Recuse to a repository, a user and a coding agent."""
