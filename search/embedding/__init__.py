"""Vectors for passages and queries: the models, the background worker and how vectors are stored."""
