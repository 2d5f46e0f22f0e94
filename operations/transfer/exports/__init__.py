"""The Markdown export, written and read back. `manifest` and `unpacking` import no Django."""
