"""Setting up agents' clients: what `memory connect` writes, and what the pages show."""
