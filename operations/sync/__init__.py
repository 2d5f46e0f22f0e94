"""Keeps a space in step with files on this machine's disk."""
