"""What a merge keeps under the git directory between commands."""
