"""The Python API as MCP tools, less all that only a person may do."""
