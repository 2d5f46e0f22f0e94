"""Links between documents: where each one leads, and keeping that up to date."""
