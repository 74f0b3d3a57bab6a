"""Merge upstream into a long-lived fork, and show that no edit was lost."""
