"""Stores documents, with their versions, trash and links, and the knowledge graph that they form."""
