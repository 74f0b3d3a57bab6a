"""Roles and their contracts, the dispute between two of them, and the matters that they hear."""
