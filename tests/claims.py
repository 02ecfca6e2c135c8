"""Generate steps, true and false, that are rich in the places where rules of algebra break."""

import random
import re
from typing import NamedTuple

from gausslik.algebra import Notation
from gausslik.algebra.budget import Budget
from gausslik.algebra.chains import Chain


class Case(NamedTuple):
    kind: str
    before: str
    relation: str
    after: str
    given: tuple[str, ...] = ()


# In a template, U, V and W are expressions, L and M are linear ones, F and G are terms with an
# index, and C, D and K are numbers. K is positive. A bar stands before each assumption.
EQUALITIES = """
(U**2 - V**2)/(U - V) = U + V
(U**2 - V**2)/(U - V) = U - V
U*V/V = U
U = U*V/V
U/U = 1
(L - M)/(L - M) = 1 | L = M
U/(V - V) = U/(V - V)
0*U/V = 0
U/V + W/V = (U + W)/V
U/V + W/L = (U + W)/(V + L)
1/(1/U) = U
U/(V + W) = U/V + U/W
sqrt(U**2) = U
sqrt(U**2) = abs(U)
sqrt(U)**2 = abs(U)
U = sqrt(U)**2
sqrt(U*V) = sqrt(U)*sqrt(V)
sqrt(U**2*V) = U*sqrt(V)
sqrt(U**2*V) = abs(U)*sqrt(V)
sqrt(U**2 + V**2) = abs(U) + abs(V)
sqrt(L)*sqrt(-L) = C
(U**2)**(3/2) = U**3
(L**C)**D = L**(C*D)
(L**2)**M = L**(2*M)
L**M*L**C = L**(M + C)
exp(log(U)) = U
U = exp(log(U))
log(exp(L)) = L
log(U*V) = log(U) + log(V)
log(U) + log(V) = log(U + V)
log(U**2) = 2*log(U)
log(U**2) = 2*log(abs(U))
log(U/V) = log(U)/log(V)
log(L) + log(-L) = log(-L**2)
abs(U*V) = abs(U)*abs(V)
abs(U + V) = abs(U) + abs(V)
abs(L) = L | L >= C
abs(U)/U = sign(U)
sign(U)**2 = 1
U*sign(U) = abs(U)
max(U, V) + min(U, V) = U + V
max(L, C) = L
diff(abs(L), a) = sign(L)*diff(L, a)
diff(L*abs(L), a) = 2*abs(L)*diff(L, a)
at(diff(abs(a - C), a), a=D) = sign(D - C)
at(diff(abs(a - C)*(a - D), a), a=C) = 0
diff(U*V, a) = diff(U, a)*V + U*diff(V, a)
diff(U*V, a) = diff(U, a)*diff(V, a)
diff(log(U), a) = diff(U, a)/U
diff(sqrt(L**2), a) = diff(L, a)
U = 0 | U*V = 0
U = 0 | U*V = 0 | V != 0
L**2 = M**2 | L = M
L = M | L**2 = M**2
"""
SUMS = """
sum(F + G, i, A, B) = sum(F, i, A, B) + sum(G, i, A, B)
sum(U*F, i, A, B) = U*sum(F, i, A, B)
sum(F + L, i, A, B) = sum(F, i, A, B) + (B - A + 1)*L
sum(F + L, i, A, B) = sum(F, i, A, B) + L
sum(1/(B - A + 1), i, A, B) = 1
sum(L/(n - K), i, A, B) = (B - A + 1)*L/(n - K)
sum(F, i, A, B) = at_first + sum(F, i, A + 1, B)
sum(F, i, A, B) = sum(F, i, 1, n)
sum(F/F, i, A, B) = B - A + 1
sum(F*G, i, A, B) = sum(F, i, A, B)*sum(G, i, A, B)
sum(sum(1, j, 1, i - 1), i, A, n) = n*(n - 1)/2 + C
sum(sum(1, j, 1, i - 1), i, A, n) = n*(n - 1)/2
prod(L*F, i, A, B) = L**(B - A + 1)*prod(F, i, A, B)
prod(L, i, A, B) = 0 | L = 0
log(prod(F, i, A, B)) = sum(log(F), i, A, B)
prod(F, i, A, B)/prod(F, i, A, B) = 1
diff(prod(x[i] - C, i, 1, n), x[1]) = 0 | prod(x[i] - C, i, 1, n) = 0
diff(prod(x[i] - a, i, A, B), a) = -prod(x[i] - a, i, A, B)*sum(1/(x[i] - a), i, A, B)
sum(F**2, i, A, B) > 0
sum(F**2, i, A, B) >= 0
sum(u, i, A, B) > 0
sum(abs(F), i, A, B) >= abs(sum(F, i, A, B))
"""
ORDERINGS = """
U**2 > 0
U**2 >= 0
U**2/U != 0
U**2/V**2 > 0
U*V != 0 | U != 0
sqrt(U) >= 0
sqrt(U) > 0
sqrt(U)**2 >= 0
U**2 + V**2 >= 2*U*V
U**2 + V**2 > 2*U*V
abs(U) >= U
abs(U) > U
abs(U) + abs(V) >= abs(U + V)
log(U) <= U - 1
log(U) < U - 1
exp(L) > 1 + L
1/L < 1/M | L > M
1/L < 1/M | L > M | M > 0
L**2 > M**2 | L > M
L*V > M*V | L > M
L*V**2 > M*V**2 | L > M
L*V**2 >= M*V**2 | L > M
(K*a - C)**2 + (b - D)**2 > 0
L + 1/L >= 2
log(L**2) >= 0 | L >= C
"""
EQUATIONS = """
(L**2 - C**2)/(L - C) = D <=> L + C = D
(L**2 - C**2)/(L - C) = 2*C <=> L = C
(L**2 - C**2)/(L - C) = 0 <=> L**2 - C**2 = 0
L = D <=> L*M/M = D
exp(log(L)) = C <=> L = C
sqrt(L)**2 = C <=> L = C
sqrt(L) = M <=> L = M**2
sqrt(L) = C <=> L = C**2
L**2 = C**2 <=> L = C
L**2 = K <=> abs(L) = sqrt(K)
L**2 = K <=> L = sqrt(K)
L**3 = C**3 <=> L = C
(L - C)**2 = 0 <=> L = C
L*M = 0 <=> L = 0
L*M = C*M <=> L = C
L*M = C <=> L = C/M
L*M = V <=> L = V/M
L = V/M <=> L*M = V
L/M = C <=> L = C*M
C/L = D/M <=> C*M = D*L
L/M = 0 <=> L = 0
log(L) + log(M) = 0 <=> L*M = 1
log(L*M) = C <=> log(L) + log(M) = C
log(L**2) = C <=> 2*log(L) = C
log(L) = log(M) <=> L = M
exp(L) = exp(M) <=> L = M
abs(L) = M <=> L = M
U + L = U + C <=> L = C
U*u = V*u <=> U = V
sum(1/x[i], i, A, B) = 0 <=> x[1]*sum(1/x[i], i, A, B) = 0
sum(x[i] - a, i, A, B) = 0 <=> a = sum(x[i], i, A, B)/(B - A + 1)
diff(abs(L), a) = 0 <=> sign(L)*diff(L, a) = 0
L*M > C*M <=> L > C
C*L > C*M <=> L > M
C*L <= C*M <=> L >= M
1/L > 0 <=> L > 0
1/L >= 0 <=> L >= 0
log(L) < C <=> L < exp(C)
L**2 < K**2 <=> L < K
sqrt(L) >= 0 <=> L**2 >= 0
"""
# Every optimum here lies on the grid that the brute-force judge searches.
OPTIMA = """
argmin((m - T)**2, m) = T
argmin((m - T)**2, m) = C
argmax(K - (m - T)**2, m) = T
argmin(C*(m - T)**2, m) = T
argmin(b*(m - T)**2, m) = T
argmin(abs(m - T), m) = T
argmin((m**2 - K**2)**2, m) = K
argmin((sqrt(m)**2 - C)**2, m) = C
argmin((sqrt(m)**2 + K)**2, m) = 0
argmin((m - C)**3/(m - D), m) = C
argmin((m - C)**2*(m - D)/(m - D), m) = C
argmin((p - C/5)**2, p) = K
argmin((u - C)**2, u) = C
argmax(K*log(u) - u, u) = K
argmin((m - C)**2 + (b - D)**2, m, b) = (C, D)
argmin((m - C)**2 + (b - D)**2, b, m) = (C, D)
argmin((m - C)**2 + (b - D)**2, m, b) = argmin((m - C)**2 + (b - D)**2, b, m)
argmin((m - C)**2 + (b - D)**2, m, b) = argmin((m - C)**2 + K*(b - D)**2, m, b)
argmin((m - T)**2, m) = argmin(C*(m - T)**2 + D, m)
argmin((m - T)**2, m) = argmax(C*(m - T)**2 + D, m)
argmin((m - T)**2, m) = argmin((m - T)**2*(1 + (m - D)**2), m)
argmin((m - T)**2, m) = argmin(abs(m - T) + K*(m - T)**4, m)
argmin((m - T)**2, m) = argmin((m - T)**2 + C*m, m)
argmin((m - T)**2, m) = argmin((m - T)**2*(m - D)/(m - D), m)
argmin((m - T)**2, m) = argmin(log((m - T)**2), m)
argmin((m - T)**2, m) = argmin(log((m - T)**2 + K), m)
argmin((m - T)**2 + C, m) = argmin(((m - T)**2 + C)**2, m)
argmin((m**2 + 1/9)*(m - T - C)**2, m) = argmin((m**2 + K/4)*(m - T - C)**2, m)
argmax(exp(-(m - T)**2), m) = argmin((m - C)**2, m)
"""
# X and Y may depend on each other. The entries of Z are independent, with mean mu and variance v.
EXPECTATIONS = """
E(L*X + M) = L*E(X) + M
E(X*Y) = E(X)*E(Y)
E(X*Y) = E(X)*E(Y) + Cov(X, Y)
E((X - C)**2) = Var(X) + (E(X) - D)**2
E((X - L)**2) = Var(X) + (E(X) - L)**2
Var(L*X + M) = L*Var(X)
Var(L*X + M) = L**2*Var(X)
Var(C*X + D*Y) = C**2*Var(X) + D**2*Var(Y)
Var(C*X + D*Y) = C**2*Var(X) + D**2*Var(Y) + 2*C*D*Cov(X, Y)
Var(X - Y) = Var(X) - Var(Y) | Cov(X, Y) = 0
Var(X + C*Y) = Var(X) + C**2*Var(Y) | Cov(X, Y) = 0
E(X**2*Y) = E(X**2)*E(Y) | Cov(X, Y) = 0
E(abs(X - C)) = abs(E(X) - C)
E(X**2) >= C*E(X)**2
Var(L*X) > 0
Var(sum(Z[i], i, 1, n)/n) = v/n**K
E(sum((Z[i] - C)**2, i, 1, n)) = n*(v + (mu - D)**2)
E(sum((Z[i] - sum(Z[j], j, 1, n)/n)**2, i, 1, n)) = (n - K)*v
Var(sum(x[i]*Z[i], i, 1, n)) = v*sum(x[i]**K, i, 1, n)
Cov(Z[1], sum(Z[i], i, 1, n)) = K*v
"""
# Steps from school algebra, with the letters positive where a teacher would say so.
SCHOOL = """
K*a + C = D <=> K*a = D - C
K*a + C = D <=> K*a = D + C
K*a + C = D <=> a = (D - C)/K
(a - C)*(a - D) = 0 <=> a**2 - (C + D)*a + C*D = 0
a**2 + 2*C*a = D <=> (a + C)**2 = D + C**2
(a - C)**2 = 0 <=> a = C
a**2 = K <=> a = sqrt(K)
u**2 = K <=> u = sqrt(K)
K/(a - C) = D <=> K = D*(a - C)
sqrt(a + C) = K <=> a + C = K**2
sqrt(a + C) = a <=> a + C = a**2
log(u) + log(K) = C <=> K*u = exp(C)
(K + 1)**a = u <=> a = log(u)/log(K + 1)
exp(K*a) = u <=> a = log(u)/K
-K*a < C <=> a > -C/K
-K*a < C <=> a < -C/K
(L + M)**2 = L**2 + 2*L*M + M**2
(L + M)**2 = L**2 + M**2
1/L + 1/M = (L + M)/(L*M)
1/L + 1/M = 2/(L + M)
(a**2 - K**2)/(a + K) = a - K
(L + K)/K = L + 1
sqrt(K**2*u) = K*sqrt(u)
sqrt(u + K) = sqrt(u) + sqrt(K)
1/(sqrt(u) + K) = (sqrt(u) - K)/(u - K**2)
u**L*u**M = u**(L + M)
(u**L)**C = u**(L + C)
(K*u)**L = K**L*u**L
log(K*u**C) = log(K) + C*log(u)
log(u + K) = log(u) + log(K)
log(u/K) = log(u) - log(K)
"""

# Moving limits, givens that define a name, and accents. tests/brute.py writes the last two out.
MEANINGS = r"""
diff(integral(m**K, m, C, L), a) = L**K*diff(L, a)
diff(integral(m**K, m, C, L), a) = L**K
diff(integral(m**K, m, L, C), a) = L**K*diff(L, a)
diff(integral(m**K, m, L, M), a) = M**K*diff(M, a) - L**K*diff(L, a)
diff(integral(m*a, m, 0, L), a) = L*a*diff(L, a)
diff(integral(m*a, m, 0, L), a) = L*a*diff(L, a) + L**2/2
integral(m**K, m, C, L) = integral(m**K, m, C, M) + integral(m**K, m, M, L)
integral(m**K, m, C, L) = integral(m**K, m, C, M) + integral(m**K, m, L, M)
diff(m*M, a) = m*diff(M, a) | m = L
diff(m*M, a) = m*diff(M, a) + M*diff(L, a) | m = L
diff(m**K, a) = C | m = L
diff(m**2 + M, a) = 2*m*diff(L, a) + diff(M, a) | m = L
diff(L*M, a) = C | a = T
\overline{F**2} - \overline{F}**2 = C
\overline{F**2} >= \overline{F}**2
\overline{F*G} = \overline{F}*\overline{G}
\overline{F + C*x[i]} = \overline{F} + D*\bar{x}
sum(x[i] - C*\bar{x}, i, 1, n) = 0
"""

FAMILIES = {
    "equalities": EQUALITIES,
    "sums": SUMS,
    "orderings": ORDERINGS,
    "equations": EQUATIONS,
    "optima": OPTIMA,
    "expectations": EXPECTATIONS,
    "school": SCHOOL,
    "meanings": MEANINGS,
}
_SHARES = [25, 15, 15, 22, 6, 5, 12, 8]


def notation():
    return Notation(
        real="a b m mu",
        positive="u v",
        counts="p",
        sequences="x y Z",
        random="X Y Z",
        independent="Z",
        moments=["E(Z[i]) = mu", "Var(Z[i]) = v"],
    )


def _linear(rng):
    name = rng.choice("aaab")
    return rng.choice(
        [name, f"{name} - {rng.randint(1, 3)}", f"2*{name} + 1", f"1 - {name}", "a - b", "3*a - 2"]
    )


def _expression(rng):
    inner = _linear(rng)
    shapes = ["{}"] * 6 + [
        "({})**2",
        "abs({})",
        "sqrt({})",
        "log({})",
        "1/({})",
        "b*({})",
        "u*({})",
    ]
    return rng.choice([*shapes, "({})**2 - 1", "exp({})"]).format(inner)


def _term(rng, kind):
    entries = ["x[i]", "x[i]", "y[i]", "x[i] - a", "1/x[i]", "x[i]**2", "abs(x[i])"]
    return rng.choice(entries + ([] if kind == "meanings" else ["i", "i - 1"]))


def case(seed, kind=None):
    rng = random.Random(seed)
    kind = kind or rng.choices(list(FAMILIES), _SHARES)[0]
    template = rng.choice(FAMILIES[kind].strip().splitlines())
    parts = {letter: _expression(rng) for letter in "UVW"} | {
        letter: _linear(rng) for letter in "LM"
    }
    parts |= {letter: _term(rng, kind) for letter in "FG"}
    parts |= {letter: str(rng.choice([-2, -1, 0, 1, 1, 2, 3])) for letter in "CD"}
    parts |= {"K": rng.choice("1223"), "T": rng.choice(["a", "a + 1", "1", "-2", "1/2", "0"])}
    parts |= {"A": rng.choice("0111223"), "B": rng.choice(["n", "n", "n", "n - 1", "n + 1"])}
    parts["at_first"] = re.sub(r"\bi\b", parts["A"], parts["F"])

    def part(match):
        text = parts[match[0]]
        return text if text.isalnum() else f"({text})"

    claim, *given = re.sub(r"\b([UVWLMFGCDKTAB]|at_first)\b", part, template).split(" | ")
    if " <=> " in claim:
        before, after = claim.split(" <=> ")
        return Case(kind, before, "<=>", after, tuple(given))
    return Case(kind, *re.split(r" (=|!=|<=?|>=?) ", claim), tuple(given))


def cases(count, kind=None):
    """Return the first so many different cases."""
    found = {}
    for seed in range(100 * count):
        found[case(seed, kind)] = None
        if len(found) == count:
            break
    return list(found)


def decide(s, case):
    """Return the checker's decision, or None if it refuses the assumptions."""
    try:
        chain = Chain(s.vocabulary, case.given)
    except ValueError as error:
        assert "cannot all be true" in str(error)
        return None
    relation = "==" if case.relation in ("=", "<=>") else case.relation
    return chain.check(s._parse(case.before), relation, s._parse(case.after), Budget())
