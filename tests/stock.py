"""Write a step out at small sizes, and put it to sympy with none of the prover's rules."""

import operator
import random
from itertools import product

import sympy as sp

from gausslik.algebra.language import tree

SIZES = [
    {"n": 3},
    {"n": 4},
    {"n": 5},
    {"n": 2},
]  # the first that meets the assumptions; others are 2

OPERATIONS = {
    tree.Add: operator.add,
    tree.Subtract: operator.sub,
    tree.Multiply: operator.mul,
    tree.MatrixProduct: operator.mul,
    tree.Divide: operator.truediv,
    tree.Power: operator.pow,
}
FUNCTIONS = {"abs": sp.Abs, "Gamma": sp.gamma, "max": sp.Max, "min": sp.Min}
FUNCTIONS |= {
    name: getattr(sp, name)
    for name in ["log", "exp", "sqrt", "sign", "sin", "cos", "tan", "erf", "factorial", "binomial"]
}
CONSTANTS = {"pi": sp.pi, "oo": sp.oo, "inf": sp.oo}


class Unsettled(Exception):
    """The step cannot be put to sympy in this way."""


class Optimum:
    def __init__(self, way, objective, variables):
        self.objective, self.variables = way * objective, variables


class Writer:
    """Turns trees into sympy's numbers and matrices, with a symbol for each entry."""

    def __init__(self, vocabulary, trees, sizes):
        self.vocabulary, self.sizes, self.random, self.moments = vocabulary, sizes, {}, {}
        reached = vocabulary.reached(*trees) & vocabulary.definitions.keys()
        trees = [*trees, *(vocabulary.definitions[name].body for name in reached)]
        nodes = [node for line in trees for node in line.walk()]
        self.varies = any(node.head in ("diff", "integral", "argmax", "argmin") for node in nodes)
        # The inverse of a matrix of symbols is too slow, so such a matrix gets fixed numbers.
        inverted = vocabulary.reached(*(node for node in nodes if node.head == "inv"))
        self.fixed = {name for name in inverted if vocabulary.is_sequence(name)}
        self.fixed -= vocabulary.random
        ends = [end for node in nodes if node.head in ("sum", "prod") for end in node.children[2:]]
        self.counts = vocabulary.reached(*ends, *vocabulary.indices.values()) | {"n"}
        self.counts |= {size for shape in vocabulary.shapes.values() for size in shape}

    def size(self, name):
        return int(name) if name.isdigit() else self.sizes.get(name, 2)

    def entry(self, name, place):
        symmetric, base = name in self.vocabulary.symmetric, self.vocabulary.symbols[name]
        label = f"{name}_{sorted(place) if symmetric else list(place)}"
        if name in self.fixed:
            diagonal = 20 * (symmetric and place[0] == place[1])
            return sp.Integer(random.Random(label).randint(1, 9) + diagonal)
        symbol = sp.Symbol(label, **{"positive" if base.is_positive else "real": True})
        if name in self.vocabulary.random:
            self.random[symbol] = name
        return symbol

    def name(self, name, scope):
        vocabulary = self.vocabulary
        if name in scope:
            return scope[name]
        if definition := vocabulary.definitions.get(name):
            if definition.brackets == "[]":
                return lambda *place: self.apply(definition, place, scope)
            return self.apply(
                definition, [self.name(p, scope) for p in definition.parameters], scope
            )
        if name in vocabulary.shapes:
            rows, cols = map(self.size, vocabulary.shapes[name])
            ranks = 1 if vocabulary.shapes[name][1] == "1" else 2
            return sp.Matrix(rows, cols, lambda r, c: self.entry(name, (r + 1, c + 1)[:ranks]))
        if vocabulary.is_sequence(name):
            return lambda *place: self.entry(name, place)
        if name in self.counts and vocabulary.is_whole(name):
            return sp.Integer(self.size(name))
        if name in vocabulary.random:
            self.random[vocabulary.symbols[name]] = name
        return vocabulary.symbols[name] if name in vocabulary.symbols else CONSTANTS[name]

    def apply(self, definition, values, scope):
        return self(definition.body, scope | dict(zip(definition.parameters, values, strict=True)))

    def __call__(self, node, scope):
        value = self.read(node, scope)
        return value[0] if getattr(value, "shape", None) == (1, 1) else value

    def read(self, node, scope):
        match node:
            case tree.Number():
                return sp.Rational(node.value)
            case tree.Name():
                return self.name(node.name, scope)
            case tree.Entry():
                whole, place = self.name(node.name, scope), [self(i, scope) for i in node.indices]
                if isinstance(whole, sp.MatrixBase):
                    return whole[place[0] - 1, place[1] - 1 if place[1:] else 0]
                return whole(*place)
            case tree.Transpose():
                return getattr(value := self(node.operand, scope), "T", value)
            case tree.Negation():
                return -self(node.operand, scope)
            case tree.Binary():
                return OPERATIONS[type(node)](self(node.left, scope), self(node.right, scope))
            case tree.Tuple():
                return sp.Matrix([e for part in node.items for e in entries(self(part, scope))])
            case tree.Relation():
                sides = [self(side, scope) for side in node.sides]
                pairs = zip(sides, node.signs, sides[1:], strict=False)
                return [(gap, op) for a, op, b in pairs for gap in gaps(a, b)]
            case tree.Derivative():
                return self.derivative(node.body, node.variables * node.order, scope)
        return self.call(node.head, node.children, scope)

    def call(self, name, args, scope):
        match name:
            case "sum" | "prod":
                first, last = (self(end, scope) for end in args[2:])
                if not (first.is_Integer and last.is_Integer):
                    index = sp.Dummy(integer=True, nonnegative=True)
                    term = self(args[0], scope | {args[1].name: index})
                    return (sp.summation if name == "sum" else sp.product)(
                        term, (index, first, last)
                    )
                places = map(sp.Integer, range(first, last + 1))
                terms = [self(args[0], scope | {args[1].name: k}) for k in places]
                return sp.Add(*terms) if name == "sum" else sp.Mul(*terms)
            case "integral":
                t, ends = sp.Dummy(real=True), [self(end, scope) for end in args[2:]]
                return self.integral(self(args[0], scope | {args[1].name: t}), t, ends)
            case "at":
                places = {}
                for place in args[1:]:
                    value, squared = self(place.right, scope), type(place.left) is tree.Power
                    places[tree.variable_name(place.left)] = sp.sqrt(value) if squared else value
                return self(args[0], scope | places)
            case "argmax" | "argmin":
                variables = [e for arg in args[1:] for e in self.listed(self(arg, scope))]
                return Optimum(1 if name == "argmax" else -1, self(args[0], scope), variables)
        values = [self(arg, scope) for arg in args]
        first = values[0]
        match name:
            case "eye":
                return sp.eye(first)
            case "diag":
                return sp.diag(*self.listed(first))
            case "inv" | "det" | "trace" | "norm":
                matrix = first if isinstance(first, sp.MatrixBase) else sp.Matrix([first])
                if name == "inv":
                    return matrix.adjugate() / sp.factor(matrix.det())
                return (
                    sp.sqrt((matrix.T * matrix)[0]) if name == "norm" else getattr(matrix, name)()
                )
            case "E":
                return first.applyfunc(self.mean) if first.is_Matrix else self.mean(first)
            case "Var" | "Cov":
                left, right = (sp.Matrix(entries(value)) for value in (first, values[-1]))
                means = [part.applyfunc(self.mean) for part in (left * right.T, left, right.T)]
                return (means[0] - means[1] * means[2]).expand()
        if name in FUNCTIONS:
            return FUNCTIONS[name](*values)
        if name in self.vocabulary.definitions:
            return self.apply(self.vocabulary.definitions[name], values, scope)
        value = self.name(name, scope)(*values)
        # Where nothing varies, a value of an unspecified function is just another unknown.
        return value if self.varies else sp.Symbol(str(value), **value.func.default_assumptions)

    def listed(self, value):
        sequence = callable(value) and not isinstance(value, sp.Basic | sp.MatrixBase)
        return [value(k + 1) for k in range(self.size("n"))] if sequence else entries(value)

    def integral(self, body, t, ends):
        """Only the quick method: sympy's others may run for minutes."""
        value = sp.integrate(body, (t, *ends), meijerg=True)
        if value.has(sp.Integral):
            raise Unsettled
        return value

    def derivative(self, body, by, scope):
        if not by:
            return self(body, scope)
        node = by[-1]
        if isinstance(node, tree.Power):
            return self.derivative(body, [*by[:-1], node.left], scope) / (
                2 * self(node.left, scope)
            )
        name = tree.variable_name(node)
        whole, places = self.name(name, scope), {}

        def stand_in(value, key):
            kind = "positive" if value.is_positive else "real"
            return places.setdefault(key, (sp.Dummy(**{kind: True}), value))[0]

        if isinstance(whole, sp.MatrixBase):
            moving = sp.Matrix([stand_in(value, k) for k, value in enumerate(whole)])
        elif isinstance(whole, sp.Expr):
            moving = stand_in(whole, 0)
        else:
            moving = lambda *place: stand_in(whole(*place), place)  # noqa: E731
        inner = scope | {name: moving}
        value, variable = self.derivative(body, by[:-1], inner), self(node, inner)
        if variable.is_Matrix:
            slope = sp.Matrix(entries(value)).jacobian(list(variable))
            slope = slope if isinstance(node, tree.Transpose) else slope.T
        else:
            slope = value.diff(variable)
        return slope.subs(dict(places.values()))

    def mean(self, value):
        """Multiply out, and give each product of random entries a symbol for its mean."""
        terms = sp.Add.make_args(sp.expand(value, power_exp=False, log=False))
        parts = (term.as_independent(*self.random, as_Add=False) for term in terms)
        return sp.Add(*(constant * self.moment(rest) for constant, rest in parts))

    def moment(self, monomial):
        if monomial not in self.moments:
            self.moments[monomial] = self.new_moment(monomial)
        return self.moments[monomial]

    def new_moment(self, monomial):
        vocabulary, powers = self.vocabulary, monomial.as_powers_dict()
        if monomial.is_number:
            return monomial
        if not all(base in self.random and e.is_Integer and e > 0 for base, e in powers.items()):
            raise Unsettled
        names, degree = {self.random[base] for base in powers}, sum(powers.values())
        uncorrelated = degree == 2 and names <= vocabulary.uncorrelated
        if len(powers) > 1 and (names <= vocabulary.independent or uncorrelated):
            return sp.Mul(*(self.moment(base**e) for base, e in powers.items()))
        if degree > 2 and names <= vocabulary.normal:  # Stein's lemma
            first = next(iter(powers))
            rest, mean = monomial / first, self.moment(first)
            return mean * self.moment(rest) + sp.Add(
                *(
                    (self.moment(first * z) - mean * self.moment(z)) * self.mean(rest.diff(z))
                    for z in powers
                )
            )
        return sp.Symbol(f"mean{degree}[{monomial}]", real=True)

    def each(self, *trees):
        """Yield every choice of the free indices."""
        lasts = self.vocabulary.indices
        names = sorted({name for line in trees for name in line.names} & lasts.keys())
        for place in product(*(range(1, int(self(lasts[name], {})) + 1) for name in names)):
            yield dict(zip(names, map(sp.Integer, place), strict=True))


def entries(value):
    return list(value) if isinstance(value, sp.MatrixBase) else [value]


def gaps(left, right):
    left, right = entries(left), entries(right)
    left, right = (
        side * max(len(left), len(right)) if side == [0] else side for side in (left, right)
    )
    return [sp.S.Zero if a == b else a - b for a, b in zip(left, right, strict=True)]


def solved(equations):
    """Solve each equation for a symbol in which it is linear, the highest moment first.

    Return the values, and the equations that could not be solved so.
    """
    values, left = {}, []
    for gap in equations:
        top = sp.expand(sp.numer(sp.together(gap.xreplace(values))))
        symbols = sorted(top.free_symbols, key=lambda s: (s.name.startswith("mean"), s.name))
        linear = (
            s
            for s in reversed(symbols)
            if top.as_independent(s, as_Add=True)[1].is_polynomial(s) and not top.diff(s).has(s)
        )
        if symbol := next(linear, None):
            value = {symbol: sp.cancel(-top.subs(symbol, 0) / top.diff(symbol))}
        elif not (value := by_square_root(gap.xreplace(values))) and top != 0:
            left.append(top)
        values = {old: rule.xreplace(value) for old, rule in values.items()} | value
    return values, left


def by_square_root(gap):
    """Solve (s + a)**2 + rest = 0 for an s that stands nowhere else, if there is one."""
    for square in filter(is_square, sp.Add.make_args(gap)):
        rest = gap - square
        for symbol in sorted(square.free_symbols - rest.free_symbols, key=str):
            if (way := square.base.diff(symbol)) in (1, -1):
                return {symbol: symbol + way * (sp.sqrt(-rest) - square.base)}
    return {}


def is_zero(gap):
    if gap.free_symbols and all(map(is_rational, sp.preorder_traversal(gap))):
        fractions = sp.field(sorted(gap.free_symbols, key=str), sp.QQ)[0]
        return not fractions(gap)
    # What stands under a log or a root is taken to be positive.
    split = gap.replace(sp.log, lambda u: sp.log(sp.factor(u)))
    wide = sp.expand(sp.expand_log(split, force=True, factor=True), force=True)
    return wide == 0 or any(sp.simplify(form) == 0 for form in (gap, wide))


def is_rational(node):
    whole_power = node.is_Pow and node.exp.is_Integer
    return node.is_Add or node.is_Mul or node.is_Rational or node.is_Symbol or whole_power


def is_square(node):
    return node.is_Pow and node.exp == 2


def has_sign(gap, relation, signs):
    """Ask sympy for a sign, after one of the assumed inequalities is solved for a symbol."""
    asked = {">": "positive", ">=": "nonnegative", "<": "negative", "<=": "nonpositive"}
    forms = [gap] + [sp.expand(sp.expand_log(gap, force=True))] * gap.has(sp.log)
    for known, way in signs:
        if way != "==":
            slack = sp.Dummy(**{asked.get(way, "nonzero"): True})
            forms.append(forms[-1].xreplace(solved([known - slack])[0]))
    forms.append(gap.replace(is_square, lambda square: sp.Dummy(nonnegative=True)))
    tidy = (change(form) for form in forms for change in (lambda e: e, sp.factor))
    return any(getattr(form, "is_" + asked.get(relation, "nonzero")) for form in tidy)


def differs(gap, signs):
    """Tell whether sympy finds a difference at a point where everything is real and allowed."""
    symbols = sorted(gap.free_symbols.union(*(known.free_symbols for known, _ in signs)), key=str)
    for seed in range(3):
        rng = random.Random(seed)
        point = {s: sp.Rational(rng.randint(1, 9), 1 if s.is_integer else 10) for s in symbols}
        facts = [(known.subs(point), way) for known, way in signs]
        allowed = (fact.is_comparable and sp.Rel(fact, 0, way) for fact, way in facts)
        parts = [part.subs(point) for part in gap.atoms(sp.log, sp.Pow)]
        if all(holds is sp.true for holds in allowed) and all(part.is_real for part in parts):
            value = gap.subs(point).doit().evalf(30)
            if value.is_Number and value.is_finite and abs(value) > 1e-15:
                return True
    return False


def kind_of(step):
    if tree.Optimum in (type(step.before), type(step.after)):
        return "optimum"
    if isinstance(step.before, tree.Relation):
        return "equation"
    return "identity" if step.relation == "==" else "ordering"


def verdict(step):
    """Return "confirmed", "unsettled" or "contradicted"."""
    vocabulary = step.vocabulary
    for sizes in SIZES:
        write = Writer(vocabulary, [step.before, step.after, *step.given], sizes)
        whole = [g for g in step.given if all(map(vocabulary.is_whole, vocabulary.reached(g)))]
        places = [
            place
            for place in write.each(step.before, step.after, *whole)
            if not any(
                sp.Rel(gap, 0, way) is sp.false for g in whole for gap, way in write(g, place)
            )
        ]
        if places:
            break
    try:
        facts = [
            f for g in step.given if g not in whole for at in write.each(g) for f in write(g, at)
        ]
        facts += [fact for g in whole for fact in write(g, places[0]) if fact[0].free_symbols]
        values, left = solved([gap for gap, way in facts if way == "=="])
        facts = [(gap, way) for gap, way in facts if way != "=="] + [(gap, "==") for gap in left]
        signs = [(gap.xreplace(values), way) for gap, way in facts]
        found = {
            compare(write(step.before, at), step.relation, write(step.after, at), values, signs)
            for at in places
        }
    except Unsettled:
        return "unsettled"
    return next(
        (word for word in ("contradicted", "unsettled", "confirmed") if word in found), "unsettled"
    )


def compare(old, relation, new, values, signs):
    def all_zero(parts):
        left = [gap for gap in (part.xreplace(values) for part in parts) if not is_zero(gap)]
        return "contradicted" if any(differs(g, signs) for g in left) else word(not left)

    if isinstance(new, Optimum):
        old, new = new, old
    if isinstance(old, Optimum):
        return word(stationary(old, new, values, signs))
    if isinstance(old, list):
        return word(same_solutions(old, new, values, signs))
    if relation == "==":
        return all_zero(gaps(old, new))
    return word(has_sign((old - new).xreplace(values), relation, signs))


def word(confirmed):
    return "confirmed" if confirmed else "unsettled"


def stationary(optimum, other, values, signs):
    """The slope is zero at the point, or one slope is a positive multiple of the other."""
    if not all(v.is_Symbol for v in optimum.variables):
        raise Unsettled
    slopes = [optimum.objective.diff(v).xreplace(values) for v in optimum.variables]
    if not isinstance(other, Optimum):
        point = dict(zip(optimum.variables, entries(other), strict=True))
        tops = (sp.powsimp(sp.factor_terms(slope)) for slope in slopes)
        return all(
            any(is_zero(f.xreplace(point)) for f in sp.Mul.make_args(t) if f.is_Add or f.is_Symbol)
            for t in tops
        )
    others = [other.objective.diff(v).xreplace(values) for v in optimum.variables]
    pairs = [(sp.factor_terms(a), sp.factor_terms(b)) for a, b in zip(slopes, others, strict=True)]
    ratios = [sp.powsimp(sp.factor(a / b)) for a, b in pairs if (a, b) != (0, 0)]
    return all(is_zero(r - ratios[0]) for r in ratios[1:]) and has_sign(ratios[0], ">", signs)


def same_interval(old, new):
    """Solve two inequalities for one positive symbol. Two symbols go in as their ratio."""
    symbols = sorted(old.free_symbols | new.free_symbols, key=str)
    if not (all(s.is_positive for s in symbols) and len(symbols) in (1, 2)):
        return False
    ratio = sp.Dummy(positive=True)
    scale = sp.Mul(*symbols[1:])
    gaps = (sp.expand_log(line.lhs.xreplace({symbols[0]: ratio * scale})) for line in (old, new))
    gaps = [gap if gap.free_symbols == {ratio} else sp.expand(gap / scale) for gap in gaps]
    if any(gap.free_symbols != {ratio} for gap in gaps):
        return False
    first, second = (
        sp.solveset(line.func(gap, 0), ratio, sp.Interval.open(0, sp.oo))
        for line, gap in zip((old, new), gaps, strict=True)
    )
    return first == second


def same_solutions(old, new, values, signs):
    """Each line follows once the other is solved, or one is a multiple of the other."""
    old, new = ([(gap.xreplace(values), way) for gap, way in line] for line in (old, new))
    if len(old) == len(new) == 1:
        [(first, way)], [(second, other)] = old, new
        ratio = sp.S.One if is_zero(first - second) else sp.factor(first / second)
        if way == other and has_sign(ratio, "!=" if way in ("==", "!=") else ">", signs):
            return True
        opposite = way != other and way == other.translate(str.maketrans("<>", "><"))
        if opposite and has_sign(ratio, "<", signs):
            return True
        if way in ("<", ">") and other in ("<", ">"):
            return same_interval(sp.Rel(first, 0, way), sp.Rel(second, 0, other))
    if any(way != "==" for _, way in old + new):
        return False

    def follows(first, second):
        solution, _ = solved([gap for gap, _ in first])
        return all(is_zero(gap.xreplace(solution)) for gap, _ in second)

    return follows(old, new) and follows(new, old)
