"""Writes the Markdown export and reads it back. `manifest` and `unpacking` import no Django."""
