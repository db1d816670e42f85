"""Hugging Face causal models, run in this process."""
