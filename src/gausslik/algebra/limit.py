"""Stop a computation that has run too long, on any system and in any thread."""

import ctypes
import threading
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class _OutOfTime(BaseException):
    """Not an Exception, so that no ``except Exception`` inside sympy swallows it."""


def within(seconds: float, work: Callable[[], T]) -> T | None:
    """Return ``work()``, or None if it needs more than ``seconds`` of processor time.

    Processor time, so that a busy machine gives the same verdicts as an idle one. Signals work
    only in the main thread of a Unix process, so a watcher raises an exception in this thread.
    """
    thread, deadline = ctypes.c_ulong(threading.get_ident()), time.process_time() + seconds
    done, lock = threading.Event(), threading.Lock()
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc

    def watch() -> None:
        while not done.wait(0.05):
            with lock:
                if time.process_time() > deadline and not done.is_set():
                    interrupt(thread, ctypes.py_object(_OutOfTime))
                    return

    try:
        try:
            threading.Thread(target=watch, daemon=True).start()
            return work()
        finally:
            with lock:
                done.set()  # an exception that is on its way arrives here at the latest
    except _OutOfTime:
        return None
