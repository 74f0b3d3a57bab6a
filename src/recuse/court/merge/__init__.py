"""The tasks that a merge gives to models, and the tools that veto their answers."""
