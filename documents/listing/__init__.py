"""Lists documents: filtered lists, folders and the tree."""
