"""Reads and writes the graph files of n2n-memory and of the reference memory server."""
