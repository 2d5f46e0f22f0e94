"""The operations on documents: reading, writing, listing, history and the current task."""
