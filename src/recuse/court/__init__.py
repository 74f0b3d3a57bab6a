"""The roles that models play: their contracts and prompts, disputes between them, and the tasks they get."""
