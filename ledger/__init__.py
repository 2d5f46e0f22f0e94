"""The ledger: one change for each writing call, which the feed, the trash and undo all read."""
