"""The operations on entries: the work log, conversations and lasting memories."""
