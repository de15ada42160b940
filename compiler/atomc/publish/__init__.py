"""Delivering a compiled corpus: the MCP server, exports for agents, the report and diagrams."""
