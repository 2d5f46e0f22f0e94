"""Stores, reads back and compares a document's earlier versions."""
