"""The operations on the work log and on lasting memories."""
