"""The operations on the knowledge graph."""
