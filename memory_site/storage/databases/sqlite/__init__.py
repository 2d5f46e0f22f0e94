"""The default engine, which keeps the database in a SQLite file in the data folder."""
