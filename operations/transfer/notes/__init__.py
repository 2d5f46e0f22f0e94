"""Importing Markdown files as documents."""
