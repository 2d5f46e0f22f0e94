"""A document's earlier versions: how they are stored, read back and compared."""
