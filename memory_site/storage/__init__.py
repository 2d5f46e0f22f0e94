"""Where the data is kept: the data folder, the database engines, backups, upgrades and `memory doctor`."""
