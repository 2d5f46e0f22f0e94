"""The pages of sessions: their list, a transcript, deleting and forgetting, and the preview of recall."""
