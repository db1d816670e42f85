"""Keeps the allocators from holding on to freed memory, which adds a fifth to a large run."""

import os
import platform


def configure_polars() -> None:
    """Has to be called before polars is imported."""
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:0,muzzy_decay_ms:0")


def release_freed_arrays() -> None:
    """NumPy's come from the C library, and glibc keeps them until it is asked."""
    if platform.libc_ver()[0] == "glibc":
        import ctypes

        ctypes.CDLL(None).malloc_trim(0)
