"""Generated school algebra: each law with random parts, and a slip that pupils make with it.

``GAUSSLIK_SCHOOL=2000 pytest -s`` on this file prints the share that is decided in a longer run.
"""

import os
import random
import re
from collections import Counter

from gausslik.algebra import Notation

STEPS = int(os.environ.get("GAUSSLIK_SCHOOL", 160))

# A line, the right next line, and a wrong one. A and B stand for real expressions, P and Q for
# positive ones, L for a line in x, and J, K and M for three different whole numbers.
LAWS = {
    "equations": """
J*x + K = M ; x = (M - K)/J ; x = (M + K)/J
J*(x - K) = M*x ; (J - M)*x = J*K ; (J - M)*x = K
A + K = B ; A - B = -K ; A - B = K
-J*x + K < M ; x > (K - M)/J ; x < (K - M)/J
L**2 = 0 ; L = 0 ; L = 1
L**3*(x**2 + K) = 0 ; L = 0 ; L*(x**2 - K**2) = 0
x**2 - 2*K*x + K**2 = 0 ; x = K ; x = -K
x**2 - (J + K)*x + J*K = 0 ; (x - J)*(x - K) = 0 ; x = J
x**2 + 2*J*x = K ; (x + J)**2 = K + J**2 ; (x + J)**2 = K
x**3 = K**3 ; x = K ; x**2 = K**2
x**2 = K**2 ; abs(x) = K ; x = K
abs(L) = K ; L**2 = K**2 ; L = K
abs(x - J) < K ; (x - J - K)*(x - J + K) < 0 ; x - J < K
y = J*x*P + K ; x = (y - K)/(J*P) ; x = y/(J*P) - K
x*L = K*x ; x*(L - K) = 0 ; L = K
""",
    "fractions": """
J/A + K/B ; (J*B + K*A)/(A*B) ; (J + K)/(A + B)
(A + K)/A ; 1 + K/A ; K
(A**2 - K**2)/(A - K) ; A + K ; A - K
(J/A)/(K/B) ; J*B/(K*A) ; J*K/(A*B)
1/(1/P + 1/Q) ; P*Q/(P + Q) ; P + Q
1/((x + J)*(x + K)) ; (1/(x + J) - 1/(x + K))/(K - J) ; 1/(x + J) - 2/(x + K)
J/(x + K) = M ; x = J/M - K ; x = M/J - K
(x + J)/(x + K) = M ; x + J = M*(x + K) ; x + J = M*x + K
(x**2 - K**2)/(x - K) = 0 ; x = -K ; x = K
1/u + 1/v = 1/K ; u*v = K*(u + v) ; u + v = K
A/P < K ; A < K*P ; A < K/P
""",
    "roots": """
sqrt(K**2*A**2) ; K*abs(A) ; -K*A - 1
sqrt(P*Q) ; sqrt(P)*sqrt(Q) ; sqrt(P) + sqrt(Q)
sqrt(A)*sqrt(B) ; sqrt(A*B) ; sqrt(A + B)
sqrt(P**2 + 2*P*Q + Q**2) ; P + Q ; sqrt(P**2 + Q**2)
1/(sqrt(P) + K) ; (sqrt(P) - K)/(P - K**2) ; 1/sqrt(P) + 1/K
(sqrt(P) + sqrt(Q))**2 ; P + Q + 2*sqrt(P*Q) ; P + Q
sqrt(J**2*K) + sqrt(K) ; (J + 1)*sqrt(K) ; sqrt(J**2*K + K)
sqrt(L) = K ; L = K**2 ; L = K
sqrt(L) = -K ; sqrt(L) + K = 0 ; L = K**2
u**2 = K ; u = sqrt(K) ; u = K/3 + 5
sqrt(P) < K ; P < K**2 ; P < K
(P**3*K**3)**(1/3) ; K*P ; K**3*P
""",
    "powers": """
P**x*P**y ; P**(x + y) ; P**(x*y)
A**y*A**z ; A**(y + z) ; A**(y*z)
A**(n + K)/A**n ; A**K ; A**((n + K)/n)
(P**x)**K ; P**(K*x) ; P**(x + K)
(P*Q)**x ; P**x*Q**x ; P*Q**x
(A*B)**n ; A**n*B**n ; A*B**n
(A/K)**(-J) ; K**J/A**J ; -A**J/K**J
(A + K)**3 ; A**3 + 3*K*A**2 + 3*K**2*A + K**3 ; A**3 + K**3
K**(x + 1) - K**x ; (K - 1)*K**x ; K
(K**2)**x ; K**(2*x) ; K**(x + 2)
K**L = K**J ; L = J ; L = K
J*exp(K*x) = M ; x = log(M/J)/K ; x = log(M)/(J*K)
exp(A)*exp(B) ; exp(A + B) ; exp(A*B)
exp(2*x) - (K - 1)*exp(x) - K = 0 ; exp(x) = K ; exp(x) = K - 1
""",
    "logs": """
log(P*Q) ; log(P) + log(Q) ; log(P)*log(Q)
log(A) + log(B) ; log(A*B) ; log(A + B)
log(A/B) ; log(A) - log(B) ; log(A)/log(B)
log(P**x) ; x*log(P) ; log(P)**x
log(A**2) ; 2*log(abs(A)) ; log(abs(A))**2
J*log(P) - log(Q) ; log(P**J/Q) ; log(J*P/Q)
exp(K*log(P)) ; P**K ; K*P
log(K*exp(A)) ; log(K) + A ; K*A
log(K**J)/log(K) ; J ; log(K**J - K)
log(L) = K ; L = exp(K) ; L = K
log(L) = log(K) + log(J) ; L = J*K ; L = J + K
K**x = M ; x = log(M)/log(K) ; x = log(M/K)
log(u/(K + u)) = x ; u = exp(x)*(K + u) ; u = exp(x)*K + u
log(P) < K ; P < exp(K) ; P > exp(K)
""",
}
PARTS = {
    "A": ["x", "#*x", "x + #", "#*x - y", "x*y", "x**2 + #", "# - x", "x/#"],
    "B": ["y", "y + #", "#*y", "x + #*y", "y**2", "#*y - #"],
    "P": ["u", "#*u", "u + #", "u*v", "u**2", "u/#", "u + v"],
    "Q": ["v", "v + #", "#*v", "v**3", "1/v"],
    "L": ["x - #", "#*x + #", "# - x", "x/# + 1"],
}


def step(seed):
    """Return a topic, two lines, and whether the second follows from the first."""
    rng = random.Random(seed)
    topic = rng.choice(list(LAWS))
    before, right, wrong = rng.choice(LAWS[topic].strip().splitlines()).split(" ; ")
    values = dict(zip("JKM", map(str, rng.sample(range(3, 10), 3)), strict=True))
    for name, shapes in PARTS.items():
        values[name] = f"({re.sub('#', lambda _: str(rng.randint(2, 9)), rng.choice(shapes))})"
    true = rng.random() < 0.6
    lines = (re.sub("[A-Z]", lambda m: values[m[0]], x) for x in (before, right if true else wrong))
    return topic, *lines, true


def test_nearly_all_steps_are_decided_and_none_wrongly():
    notation, statuses = Notation(real="x y z", positive="u v"), Counter()
    for seed in range(STEPS):
        topic, before, after, true = step(seed)
        [status] = notation.attempt(before, after).statuses
        assert status != ("refuted" if true else "proved"), (before, after)
        statuses[status] += 1
        if status == "undecided":
            print(topic, before, "to", after)
    print(statuses)
    assert statuses["proved"] + statuses["refuted"] >= 0.95 * STEPS
