"""Spaces, and who may do what in them: users, members, tokens, OAuth grants and `Access`."""
