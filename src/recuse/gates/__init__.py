"""Run the user's commands on a tree, in a scratch checkout, and tell new failures from old ones."""
