"""The browser view. Like the command line, it parses a request, calls a workflow and shows the answer."""
