"""Stores, reads and deletes attachments."""
