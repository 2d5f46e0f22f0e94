"""Imports Markdown files as documents."""
