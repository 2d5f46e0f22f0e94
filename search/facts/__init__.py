"""Finds statements that change or repeat earlier ones. It goes by words alone, and needs no model."""
