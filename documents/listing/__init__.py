"""Seeing which documents there are: filtered lists, folders and the tree."""
