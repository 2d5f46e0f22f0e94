"""Tracks what was last seen on disk, for a second import and for every kind of sync."""
