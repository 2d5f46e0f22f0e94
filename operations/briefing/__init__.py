"""The briefing that an agent gets at the start of a session, and the personas that open it."""
