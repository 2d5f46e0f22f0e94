"""Backups: every row of a database in one file, which any engine and any later release can restore."""
