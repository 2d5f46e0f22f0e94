"""The work log: recording work, following its causes, and its sessions, totals and summaries."""
