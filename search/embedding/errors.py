"""The errors of embedding. They have their own module so that catching them does not load NumPy."""


class EmbeddingError(Exception):
    """Vectors cannot be made for now. Users see the message, so it must hold no API key or stored text."""

    def __init__(self, message: str, *, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class NotDownloaded(EmbeddingError):
    """The model's files are missing or damaged, and fetching them would help."""


class TextRejected(EmbeddingError):
    """The embedding service works, but it refuses these texts."""
