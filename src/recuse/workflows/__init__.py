"""One module for each job that a front end can ask for."""
