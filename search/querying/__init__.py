"""Answering a query: parsing it, scoring passages and making the results."""
