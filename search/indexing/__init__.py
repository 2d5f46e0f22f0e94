"""Putting text into the index, and checking that the index agrees with it."""
