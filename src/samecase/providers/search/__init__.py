"""Models that score a document for a query: embeddings and cross-encoders."""
