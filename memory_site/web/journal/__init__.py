"""The pages of the work log, lasting memories and the briefing."""
