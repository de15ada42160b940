"""A compiled corpus for others: agents over MCP, agents' own files, and people."""
