"""The operations that read the ledger: the feed of changes, the trash and undo."""
