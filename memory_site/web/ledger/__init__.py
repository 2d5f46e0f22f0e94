"""The pages that read the ledger: the feed of changes, undo and the trash."""
