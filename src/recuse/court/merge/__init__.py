"""The matters of a merge that are put to models, and the tools that veto their answers."""
