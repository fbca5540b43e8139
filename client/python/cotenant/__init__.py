"""Lets a Python program be a worker of cotenant's launcher.

    for query in cotenant.queries():
        model(batch)
        torch.cuda.synchronize()

The barrier, the window, the pacing and the latencies are cotenant's. Run without the launcher, the
loop lasts a moment and prints its own figures.
"""

from __future__ import annotations

import ctypes
import functools
import itertools
import threading
from collections.abc import Iterator
from pathlib import Path

__all__ = ["Error", "field", "queries", "rank", "setting"]


class Error(RuntimeError):
    """The program could not take part in the run."""


@functools.lru_cache(maxsize=None)
def _library() -> ctypes.CDLL:
    name = "libcotenant.so.1"
    # pip puts it inside the package, and the launcher's tree has it two folders above.
    package = Path(__file__).resolve().parent
    own = (str(path) for path in (package / name, package.parent.parent / name) if path.exists())
    try:
        library = ctypes.CDLL(next(own, name))
    except OSError as error:
        raise Error(f"cannot load cotenant's client library: {error}") from error
    library.cotenant_join.restype = ctypes.c_void_p
    library.cotenant_setting.restype = ctypes.c_char_p
    library.cotenant_field.restype = ctypes.c_char_p
    library.cotenant_error.restype = ctypes.c_char_p
    return library


def _raise_any_error() -> None:
    cause: bytes = _library().cotenant_error()
    if cause:
        raise Error(cause.decode(errors="replace"))


@functools.lru_cache(maxsize=None)
def _join() -> ctypes.c_void_p:
    session = ctypes.c_void_p(_library().cotenant_join())
    _raise_any_error()
    return session


_joining = threading.Lock()


def _session() -> ctypes.c_void_p:
    # The cache alone would let two threads join at once.
    with _joining:
        return _join()


def queries() -> Iterator[int]:
    """Yield 0, 1, 2, ... as queries fall due, until the run is over.

    One pass of the loop's body is one query, so it must wait for the device to finish. The first
    waits for all the other workers: load the model before it. A process has one run.
    """
    next_query, session = _library().cotenant_next, _session()
    for number in itertools.count():
        if not next_query(session):
            break
        yield number
    _raise_any_error()


def rank() -> int:
    """Return this worker's number within its tenant, from 0."""
    return int(_library().cotenant_rank(_session()))


def setting(name: str) -> str | None:
    """Return a setting as the command line takes it, or a --param, or None if there is none."""
    value: bytes | None = _library().cotenant_setting(_session(), name.encode())
    return None if value is None else value.decode()


def field(name: str) -> str | None:
    """Return the current query's cell in a column of the --replay trace, or None if it has none."""
    value: bytes | None = _library().cotenant_field(_session(), name.encode())
    if value is None:
        _raise_any_error()
    return None if value is None else value.decode(errors="replace")
