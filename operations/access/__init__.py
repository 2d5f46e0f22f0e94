"""Who has access: tokens, members, spaces, connected apps and passwords. None has a route or a tool."""
