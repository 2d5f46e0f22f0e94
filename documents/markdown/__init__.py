"""Parses and edits Markdown text. Nothing here touches the database."""
