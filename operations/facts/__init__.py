"""Keeping facts current: later statements that change earlier ones, and the review."""
