"""The disk's half of `memory sync`. `operations/sync/vault/` is Memory's half, and says how the two work."""
