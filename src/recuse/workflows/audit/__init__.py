"""Run the checks of a merge on a merge, a rebase, a squash or a backport that anybody made."""
