"""A project's graph and task, kept both in a space of their own and in the project's `.mcp` folder."""
