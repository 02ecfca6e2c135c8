"""Stop a computation that has run too long, on any system and in any thread."""

import ctypes
import threading
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def within(seconds: float, work: Callable[[], T]) -> T | None:
    """Return ``work()``, or None if it needs more than ``seconds`` of processor time.

    Processor time, so that a busy machine gives the same verdicts as an idle one. Signals work
    only in the main thread of a Unix process, so a watcher raises an exception in this thread.
    """

    class OutOfTime(BaseException):
        """No ``except Exception`` inside sympy swallows it, and nor does another ``within``."""

    thread, lock = ctypes.c_ulong(threading.get_ident()), threading.Lock()
    running, deadline = True, time.process_time() + seconds

    def watch() -> None:
        nonlocal deadline
        while running:
            time.sleep(0.05)
            with lock:
                if running and time.process_time() > deadline:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))
                    deadline += 1  # again, in case it lands in a finaliser, which ignores it

    try:
        try:
            threading.Thread(target=watch, daemon=True).start()
            return work()
        finally:
            running = False
            # An exception that is on its way arrives by the end of this call. Never withdraw one:
            # Python 3.11 would then spin for ever under a debugger or a profiler.
            _wait_for(lock)
    except OutOfTime:
        return None


def _wait_for(lock: threading.Lock) -> None:
    with lock:
        time.sleep(0)
