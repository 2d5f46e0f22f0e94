"""Work logs as files, in the format of llm-lean-log."""
