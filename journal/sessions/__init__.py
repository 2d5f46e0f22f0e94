"""Sessions, which are conversations. Each turn of one is an entry."""
