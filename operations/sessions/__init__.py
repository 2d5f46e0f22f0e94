"""The operations on sessions: conversations over REST, transcripts, forgetting and recall."""
