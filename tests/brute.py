"""Judge the checker's verdicts by brute force: floats on a grid, with none of the checker's code.

Python itself parses each line. Derivatives are difference quotients, an optimum is the best of a
grid, and an expectation is a sum over a table of outcomes.
"""

import ast
import math
import operator
import random
import re
from functools import cache
from itertools import product
from types import SimpleNamespace


class Outside(ArithmeticError):
    """The line has no value here."""


def plus(a, b):
    total = a + b
    return 0.0 if abs(total) <= 1e-12 * max(abs(a), abs(b)) else total


def power(base, exponent):
    if base < 0 and abs(exponent - round(exponent)) > 1e-12:
        raise Outside
    return float(base) ** (round(exponent) if base < 0 else exponent)


def log(x):
    if x <= 0:
        raise Outside
    return 0.0 if abs(x - 1) < 1e-13 else math.log(x)


def exp(x):
    if x > 14:  # floats would lose the other terms beside it
        raise OverflowError
    return math.exp(x)


def over(start, join):
    def run(body, at, index, first, last):
        if last < first - 1:
            raise Outside
        result = start
        for value in range(round(first), round(last) + 1):
            result = join(result, body(at | {index: value}))
        return result

    return run


def diff(body, at, name):
    step = 1e-6
    below, here, above = (body(at | {name: at[name] + k * step}) for k in (-1, 0, 1))
    right, left = (above - here) / step, (here - below) / step
    if abs(right - left) > 1e-2 * (1 + abs(right)):
        raise Outside
    return 0.0 if abs(right + left) < 1e-8 * abs(here) else (right + left) / 2


def integral(body, at, name, low, high):
    """Simpson's rule, which is exact for the cubics that are drawn."""
    values = [body(at | {name: x}) for x in (low, (low + high) / 2, high)]
    return (high - low) / 6 * plus(plus(values[0], values[2]), 4 * values[1])


def expect(body, at):
    result = 0.0
    for chance, outcome in at["law"]:
        result = plus(result, chance * body(at | outcome))
    return result


def covariance(first, second, at):
    both = expect(lambda p: first(p) * second(p), at)
    return plus(both, -expect(first, at) * expect(second, at))


TOOLS = {
    **{"plus": plus, "power": power, "log": log, "exp": exp, "abs": abs},
    **{
        "sqrt": lambda x: power(x, 0.5),
        "sign": lambda x: (x > 0) - (x < 0),
        "max": max,
        "min": min,
    },
    **{"sum": over(0.0, plus), "prod": over(1.0, operator.mul), "diff": diff},
    **{"expect": expect, "covariance": covariance, "integral": integral},
}


def code(node):
    """Return Python source for a line's value at the point ``p``."""
    match node:
        case ast.Constant():
            return repr(node.value)
        case ast.Name():
            return f"p[{node.id!r}]"
        case ast.Subscript():
            return f"p[{key(node)}]"
        case ast.UnaryOp():
            return f"(-{code(node.operand)})"
        case ast.Tuple():
            return f"({', '.join(map(code, node.elts))})"
        case ast.BinOp():
            forms = {ast.Add: "plus({}, {})", ast.Sub: "plus({}, -{})", ast.Mult: "({} * {})"}
            forms |= {ast.Div: "({} / {})", ast.Pow: "power({}, {})"}
            return forms[type(node.op)].format(code(node.left), code(node.right))
    name, args = node.func.id, node.args
    body = f"(lambda p: {code(args[0])})"
    if name in ("sum", "prod", "integral"):
        return f"{name}({body}, p, {args[1].id!r}, {code(args[2])}, {code(args[3])})"
    if name == "diff":
        return f"diff({body}, p, {key(args[1])})"
    if name == "at":
        return f"{body}(p | {{{node.keywords[0].arg!r}: {code(node.keywords[0].value)}}})"
    if name == "E":
        return f"expect({body}, p)"
    if name in ("Var", "Cov"):
        return f"covariance({body}, (lambda p: {code(args[-1])}), p)"
    return f"{name}({', '.join(map(code, args))})"


def key(node):
    return (
        repr(node.id) if isinstance(node, ast.Name) else f"({node.value.id!r}, {code(node.slice)})"
    )


@cache
def function(text):
    compiled = eval(f"lambda p: {code(ast.parse(text, mode='eval').body)}", TOOLS)

    def value(at):
        try:
            return compiled(at)
        except (Outside, ZeroDivisionError):
            return None

    return value


def holds(left, relation, right, tolerance):
    same = abs(left - right) <= tolerance * max(abs(left), abs(right), 0 if tolerance < 1e-8 else 1)
    if same:
        return relation in ("=", "<=", ">=")
    return relation == "!=" or relation[0] == ("<" if left < right else ">")


def truth(line, at, tolerance):
    """Return whether an equation or inequality holds, or None where it is undefined."""
    left, relation, right = sides(line)
    values = left(at), right(at)
    return None if None in values else holds(values[0], relation, values[1], tolerance)


@cache
def sides(line):
    left, relation, right = re.split(r" (=|!=|<=?|>=?) ", line)
    return function(left), relation, function(right)


NUMBERS = [k / 2 for k in range(-8, 9)] + [k / 3 for k in (-1, 1, 2, 4, 5)] + [-7, 5, 6, 7, 12, 0.1]
FEW = [-2, -1, -0.5, 0, 0.5, 1, 2, 3]


def points(text):
    """Return a grid over the names in the text."""
    names = set(re.findall(r"\b[a-zA-Z]\b", text))
    rng, data = random.Random(1), names & {"x", "y", "X", "Y", "Z", "n"}
    axes = {
        "a": FEW if data else NUMBERS,
        "b": FEW if data or "u" in names else NUMBERS,
        "u": [0.5, 1, 2, 4],
    }
    axes = {name: values for name, values in axes.items() if name in names}
    grid = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    if not data:
        return grid
    found = []
    for trial in range(40 if names & set("XYZ") else 160):
        at = rng.choice(grid) | {"n": 1 + trial % (3 if "Z" in names else 4)}
        pool = [FEW, [0, 1], [1, 2, 3], [-1, 1], FEW][trial // 4 % 5]
        at |= {(name, k): rng.choice(pool) for name in "xy" for k in range(-1, 7)}
        found.append(at | (law(rng, at["n"], "Z" in names, trial) if names & set("XYZ") else {}))
    return found


def law(rng, n, independent, trial):
    if independent:
        low, high, chance = rng.randint(-2, 1), rng.randint(2, 4), rng.choice([0.5, 0.25])
        coin = [(chance, low), (1 - chance, high)]
        table = [
            (math.prod(p for p, _ in falls), {("Z", k): z for k, (_, z) in enumerate(falls, 1)})
            for falls in product(coin, repeat=n)
        ]
        mean = chance * low + (1 - chance) * high
        return {"law": table, "mu": mean, "v": chance * (1 - chance) * (high - low) ** 2}
    xs, ys = ([rng.randint(-3, 5) for _ in range(3)] for _ in "XY")
    pairs = [
        list(zip(xs, ys, strict=True)),
        list(product(xs, ys)),
        [(-1, 1), (0, 0), (1, 1)],  # uncorrelated, but not independent
        [(xs[0], y) for y in ys],
    ][trial % 4]
    return {"law": [(1 / len(pairs), {"X": x, "Y": y}) for x, y in pairs]}


def quoted(counterexample):
    """Read the point that a counterexample names."""
    at = {(name, k): 1 for name in "xy" for k in range(-1, 200)} | dict.fromkeys("abun", 1)
    for name, index, values in re.findall(
        r"\$(\w)(?:_\{(-?\d+)\})? (?:=|\\approx) ([^$]+)\$,", counterexample
    ):
        values = re.sub(r"\\times 10\^\{(-?\d+)\}", r"e\1", values)
        values = re.sub(r"(\d*)\\sqrt\{(\d+)\}", lambda m: f"{m[1] or 1}*{m[2]}**0.5", values)
        values = re.sub(r"\\frac\{(.*?)\}\{(\d+)\}", r"1*(\1)/\2", values)
        numbers = eval(values if values[0] == "(" else f"[{values}]", {})
        if index or values[0] == "(":
            at |= {(name, k): x for k, x in enumerate(numbers, int(index or 1))}
        else:
            at[name] = numbers[0]
    return at


def look(case, at, tolerance):
    """Return "false", "true", "lost" if only the new line is undefined, or None."""
    if not all(truth(line, at, tolerance) for line in case.given):
        return None
    if case.relation == "<=>":
        old, new = truth(case.before, at, tolerance), truth(case.after, at, tolerance)
        if None not in (old, new):
            return "true" if old == new else "false"
        return "false" if new else "lost" if old else None
    old, new = function(case.before)(at), function(case.after)(at)
    if old is None or new is None:
        return None if old is None else "lost"
    return "true" if holds(old, case.relation, new, tolerance) else "false"


def best(line, at):
    """Return the candidates at which an objective is best: none, if it runs off the grid."""
    tree = ast.parse(line, mode="eval").body
    if not line.startswith("argm"):
        value = function(line)(at)
        return {tuple(round(x, 6) for x in (value if isinstance(value, tuple) else [value]))}
    objective, names = function(ast.unparse(tree.args[0])), [arg.id for arg in tree.args[1:]]
    fine = 1 if names[1:] else 8
    axis = {"p": range(1, 9), "u": [k / 8 for k in range(1, 65)]}.get(names[0])
    axis = axis or [k / fine for k in range(-8 * fine, 8 * fine + 1)]
    way = 1 if line.startswith("argmin") else -1
    values = {
        c: objective(at | dict(zip(names, c, strict=True)))
        for c in product(axis, repeat=len(names))
    }
    least = min(way * value for value in values.values() if value is not None)
    found = {c for c, value in values.items() if value is not None and way * value <= least + 1e-12}
    # One that a nearer look improves on, beside a hole or an open end, is no optimum.
    if names != ["p"]:
        for c, step in product(list(found), (1e-3, -1e-3)):
            nearer = objective(at | dict(zip(names, (c[0] + step, *c[1:]), strict=True)))
            if nearer is not None and way * nearer < least - 1e-12:
                found.discard(c)
    return found


def look_at_optima(case, at):
    old, new = best(case.before, at), best(case.after, at)
    if not case.after.startswith("argm"):
        return "true" if old == new else "false"
    return "false" if old != new else "true"


def written_out(case):
    """Put a sum in the place of each bar, and its formula in the place of a given m."""
    formulas = [line.removeprefix("m = ") for line in case.given if line.startswith("m = ")]
    lines = []
    for line in (case.before, case.after):
        line = line.replace(r"\bar{x}", "(sum(x[j], j, 1, n)/n)")
        line = re.sub(r"\\overline\{(.*?)\}", r"(sum(\1, i, 1, n)/n)", line)
        lines.append(re.sub(r"\bm\b", f"({formulas[0]})", line) if formulas else line)
    return case._replace(before=lines[0], after=lines[1], given=() if formulas else case.given)


def fault(case, decision):
    """Return what is wrong with a decision, or "" if brute force finds nothing wrong."""
    if decision is not None and decision.status == "undecided":
        return ""
    case = written_out(case) if case.kind == "meanings" else case
    # Difference quotients, and integrals that nearly cancel, lose digits.
    tolerance = 1e-4 if re.search("diff|integral", case.before + case.after) else 1e-9

    def seen(at, tolerance=tolerance, case=case):
        try:
            return look_at_optima(case, at) if case.kind == "optima" else look(case, at, tolerance)
        except OverflowError:
            return "too large"

    if case.kind == "optima":
        grid = [
            {"a": a, "b": b}
            for a, b in [(0, 1), (-1, 2), (1, 0), (2, -1), (3, 1), (-2, 1), (-3, 1)]
        ]
        grid = grid if re.search(r"\ba\b|b\*", case.before + case.after) else grid[:1]
    else:
        grid = points(" ".join([case.before, case.after, *case.given]))
    if decision is None:
        met = case._replace(before="0", relation="=", after="0")
        possible = (at for at in grid if seen(at, case=met) == "true")
        return next((f"the assumptions hold at {at}" for at in possible), "")
    if decision.status == "refuted":
        if case.kind in ("optima", "expectations"):
            return "" if "false" in map(seen, grid) else "no counterexample on the grid"
        rounded = "approx" in decision.counterexample
        at = quoted(decision.counterexample)
        outcome = {seen(at, 1e-6 if rounded else tolerance), seen(at, 1e-13)}
        outcome = set(map(seen, grid)) if "too large" in outcome else outcome
        lone = len(set(re.findall(r"\b[a-z]\b", case.before + " " + case.after))) == 1
        if "false" in outcome or ("lost" in outcome and case.relation == "<=>" and lone):
            return ""
        return "its counterexample is none"
    outcomes = {}
    for at in grid:
        outcomes.setdefault(seen(at), at)
    if "false" in outcomes:
        return f"it fails at {outcomes['false']}"
    if "lost" in outcomes and not decision.conditions:
        return f"it needs a condition at {outcomes['lost']}"
    rng = random.Random(2)
    others = (
        rng.choice(grid)
        | {
            "a": rng.choice([rng.uniform(-4, 4), rng.randint(-48, 48) / 12]),
            "b": rng.uniform(-4, 4),
        }
        for _ in range(5000)
    )
    defined = "true" in outcomes or "true" in map(seen, others)
    return "" if defined else "it is defined nowhere on the grid"


def is_true(case):
    """Tell whether a step holds wherever both lines are defined, and is defined somewhere."""
    return not fault(case, SimpleNamespace(status="proved", conditions=["any"]))
