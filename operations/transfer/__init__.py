"""Import and export. Each format has a folder, and `sources` finds the files to import."""
