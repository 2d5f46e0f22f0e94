"""Keeps a graph and a current task both in a space of their own and in n2n-memory's `.mcp` folder."""
