"""Answers a query: parses it, scores the passages and makes the results. Start reading at `finding.py`."""
