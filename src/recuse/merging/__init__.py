"""What each side did since the merge base. The resolver, the ledger and the checks all read it.

It is not called `merge`, since `recuse.merge` is a function of the API.
"""
