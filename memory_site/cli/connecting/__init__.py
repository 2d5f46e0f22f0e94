"""Sets up agents' clients, for `memory connect` and for the pages that show the same settings."""
