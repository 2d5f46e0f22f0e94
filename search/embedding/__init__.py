"""Makes vectors for passages and queries: the models, the background worker and the vectors' storage."""
