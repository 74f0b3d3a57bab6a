"""Languages as data, and the tokens, entities and diffs of a text."""
