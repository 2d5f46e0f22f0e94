"""The PostgreSQL engine, for a database that several servers share."""
