"""Sends the files of `memory import` to a space, and watches a folder for changes."""
