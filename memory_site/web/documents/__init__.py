"""The pages of documents: reading, editing, lists and history."""
