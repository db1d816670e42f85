"""The add-only record of every call. Internal."""

from samecase.store.store import Store

__all__ = ["Store"]
