"""The libSQL engine, which keeps the database in a file or on a server such as Turso."""
