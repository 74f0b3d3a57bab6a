"""What a merge asks of models. None of it but `consulting.py` is imported unless one is chosen."""
