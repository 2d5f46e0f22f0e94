"""The graph files of n2n-memory and of the reference memory server."""
