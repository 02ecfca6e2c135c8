"""Measure the checker on generated steps: against brute force, and beside sympy.

    python benchmarks/checker.py audit [COUNT] [PROCESSES]   is any verdict wrong?
    python benchmarks/checker.py peers [COUNT]               claims decided, and time

Times are processor times. The steps are those of tests/claims.py, and tests/brute.py judges them.
"""

import re
import signal
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import sympy as sp

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import brute  # noqa: E402
import claims  # noqa: E402

STATUSES = ["proved", "refuted", "undecided", "no value", "refused"]
SECONDS_FOR_A_PEER = 10

notation = cache(claims.notation)


def judged(case):
    start = time.process_time()
    decision = claims.decide(notation(), case)
    seconds = time.process_time() - start
    status = "refused" if decision is None else decision.status
    status = "no value" if decision is not None and "no point" in decision.reason else status
    if fault := brute.fault(case, decision):
        print(f"WRONG {case}\n  {decision}\n  {fault[:200]}", flush=True)
    return case.kind, status, seconds, bool(fault)


def audit(count=20_000, processes=1):
    results = []
    with ProcessPoolExecutor(processes) as pool:
        for result in pool.map(judged, claims.cases(count), chunksize=50):
            results.append(result)
            if len(results) % 1000 == 0:
                print(dict(Counter(row[1] for row in results)), file=sys.stderr)
    print(f"| steps | {' | '.join(STATUSES)} | wrong | median | 95th percentile |")
    for kind in [*claims.FAMILIES, "all"]:
        rows = [row for row in results if kind in (row[0], "all")]
        tally, times = Counter(row[1] for row in rows), sorted(row[2] for row in rows)
        counts = [*(tally[status] for status in STATUSES), sum(row[3] for row in rows)]
        spans = (f"{1000 * times[int(share * len(times))]:.0f} ms" for share in (0.5, 0.95))
        print(f"| {kind}, {len(rows):,} | {' | '.join([*map('{:,}'.format, counts), *spans])} |")
    print(f"The slowest step took {max(row[2] for row in results):.1f} s.")
    return any(row[3] for row in results)


def in_sympy(text):
    """Build a line as a user of sympy would, with the same assumptions."""
    names = {name: sp.Symbol(name, real=True) for name in "ab"} | {
        "u": sp.Symbol("u", positive=True)
    }
    names |= {name: sp.Symbol(name, integer=True) for name in "ij"}
    names |= {name: sp.IndexedBase(name, real=True) for name in "xy"}
    names |= {"n": sp.Symbol("n", integer=True, positive=True), "max": sp.Max, "min": sp.Min}
    names |= {"sum": lambda f, *span: sp.Sum(f, span), "prod": lambda f, *span: sp.Product(f, span)}
    return sp.sympify(text, locals=names)


@contextmanager
def time_limit(seconds):
    """sympy has no way to give up, so interrupt it."""

    def stop(*_):
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def peers(count=300):
    """Compare on the steps that sympy can be asked: equalities with no further assumption."""

    def by_simplify(case):
        return sp.simplify(in_sympy(case.before) - in_sympy(case.after)) == 0 or None

    def by_equals(case):
        return in_sympy(case.before).equals(in_sympy(case.after))

    def by_checker(case):
        return {"proved": True, "refuted": False}.get(claims.decide(notation(), case).status)

    cases = [
        case
        for case in claims.cases(4 * count)
        if case.kind in ("equalities", "sums", "school") and case.relation == "="
        if not case.given and not re.search(r"\bat\(", case.before)
    ][:count]
    headings = "called true | called false | undecided | true, but is not | median | total"
    print(f"| {len(cases)} claims | {headings} |")
    for name, decide in [
        ("gausslik", by_checker),
        ("simplify", by_simplify),
        ("equals", by_equals),
    ]:
        sp.core.cache.clear_cache()
        tally, times = Counter(), []
        for case in cases:
            start = time.process_time()
            try:
                with time_limit(SECONDS_FOR_A_PEER):
                    answer = decide(case)
            except Exception:
                answer = None
            times.append(time.process_time() - start)
            tally[answer] += 1
            tally["wrong"] += answer is True and not brute.is_true(case)
        counts = " | ".join(str(tally[key]) for key in (True, False, None, "wrong"))
        print(
            f"| {name} | {counts} | {1000 * statistics.median(times):.0f} ms | {sum(times):.1f} s |"
        )


if __name__ == "__main__":
    command, *numbers = sys.argv[1:] or ["peers"]
    sys.exit({"audit": audit, "peers": peers}[command](*map(int, numbers)))
