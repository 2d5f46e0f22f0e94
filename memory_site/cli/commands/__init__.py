"""Holds the commands, grouped by feature. `COMMANDS` in `cli/main.py` says which module has which."""
