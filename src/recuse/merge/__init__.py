"""What each side did since the merge base. The resolver, the ledger and the checks all read it."""
