"""Review a change, and never approve what was not reviewed."""
