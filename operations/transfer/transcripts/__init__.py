"""Turns agents' transcripts and chat exports into the sessions that `POST /api/transcripts` takes.

A hook runs this after every turn, so nothing here imports Django or Pydantic.
"""
