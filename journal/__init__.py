"""Stores entries, which record what happened: the work log, conversation turns and lasting memories."""
