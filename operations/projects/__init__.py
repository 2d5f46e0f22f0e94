"""Naming, listing and merging projects."""
