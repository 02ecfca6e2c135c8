"""Stop a computation that has done too much work, at the same place on every device."""

import inspect
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")

CALLS_A_SECOND = 1_000_000  # about what a laptop makes while they are being counted
HEAD_START = 0.12  # of the allowance. No machine makes all its calls in so short a time


class _Stop(BaseException):
    """No ``except Exception`` inside sympy swallows it."""


def within(seconds: float, work: Callable[[], T]) -> T | None:
    """Return ``work()``, or None if it makes more calls than a laptop would in ``seconds``.

    Calls are counted and not timed, so that a slow or busy device gives the same verdicts. Counting
    halves Python's speed, so where a timer can interrupt it, the work is first tried uncounted.
    It must therefore be safe to run twice.
    """
    if _has_timer():
        with suppress(_Stop):
            return _timed(HEAD_START * seconds, work)
    return _counted(int(seconds * CALLS_A_SECOND), work)


def _has_timer() -> bool:
    return (
        sys.platform in ("linux", "darwin")
        and threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGVTALRM) == signal.SIG_DFL
        and sys.gettrace() is None
    )


def _may_stop(frame: FrameType | None) -> bool:
    """An exception would be lost in a finaliser, or in a generator that is being closed."""
    return frame is not None and not (
        frame.f_code.co_flags & inspect.CO_GENERATOR
        or frame.f_code.co_name in ("__del__", "cb", "remove", "_remove")
    )


def _timed(seconds: float, work: Callable[[], T]) -> T:
    running = True

    def ring(_: int, frame: FrameType | None) -> None:
        if running and _may_stop(frame):
            raise _Stop

    signal.signal(signal.SIGVTALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.02)
        return work()
    finally:
        running = False
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, signal.SIG_DFL)


def _counted(calls: int, work: Callable[[], T]) -> T | None:
    class OutOfTime(BaseException):
        """Nor does another ``within`` swallow this one."""

    previous = sys.gettrace()
    outer = previous if getattr(previous, "__module__", "") == __name__ else None

    def count(frame: FrameType, event: Any, argument: Any) -> None:
        nonlocal calls
        calls -= 1
        if calls < 0 and _may_stop(frame):
            raise OutOfTime
        if outer:
            outer(frame, event, argument)

    try:
        sys.settrace(count)
        return work()
    except OutOfTime:
        return None
    finally:
        sys.settrace(previous)
