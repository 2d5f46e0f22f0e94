"""The pages of the knowledge graph, and the picture that they draw of it."""
