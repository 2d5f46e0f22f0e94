"""The search index over documents and entries. `querying/finding.py` describes how a search runs."""
