"""What every layer uses and what knows nothing of spaces: errors, limits, paths, times, SQL and files."""
