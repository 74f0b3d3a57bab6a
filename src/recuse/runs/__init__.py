"""All that Recuse stores under the git directory between commands."""
