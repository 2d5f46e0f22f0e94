"""OAuth 2.1 for MCP clients that cannot send a fixed token, on top of the grants in `spaces.grants`."""
