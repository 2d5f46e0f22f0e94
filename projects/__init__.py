"""The store of identities, which says what project a remote or a folder is."""
