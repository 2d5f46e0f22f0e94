"""Imports and exports a space. Each format has a folder, and `sources` finds the files to import."""
