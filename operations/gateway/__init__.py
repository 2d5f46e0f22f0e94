"""The chat gateway, which passes a question to a chat service together with what Memory knows."""
