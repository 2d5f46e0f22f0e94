"""Reads and writes work logs as files, in the format of llm-lean-log."""
