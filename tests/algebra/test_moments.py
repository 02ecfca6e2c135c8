"""Means, variances and covariances, for every n."""

import pytest
from proofs import cases, check_mutants, is_proved

from gausslik.algebra import Notation


def defined(notation, **meanings):
    for name, meaning in meanings.items():
        notation.define(name, meaning)
    return notation


def numbers():
    return Notation(
        real="a b c mu theta t",
        positive="phi",
        sequences="V x",
        functions="g",
        random="X Y Z V U W P Q N",
        independent="U W",
        uncorrelated="P Q",
        normal="N",
    )


def sample(**more):
    s = Notation(
        real="a b c mu mu4",
        positive="phi",
        sequences="Y x d",
        positive_sequences="w",
        functions="g",
        random="Y",
        moments=["E(Y[i]) = mu", "Var(Y[i]) = phi"],
        **more,
    )
    s.define("ell", "-n/2*log(2*pi*phi) - sum((Y[i] - mu)**2, i)/(2*phi)")
    return defined(s, Ybar="sum(Y[i], i)/n", S2="sum((Y[i] - Ybar)**2, i)/(n - 1)")


def line():
    s = Notation(
        real="m b x0",
        positive="phi",
        sequences="eps x",
        random="eps eps0",
        uncorrelated="eps eps0",
        moments=["E(eps[i]) = 0", "E(eps[i]**2) = phi", "E(eps0) = 0", "Var(eps0) = phi"],
    )
    s.define("y[i]", "m*x[i] + b + eps[i]")
    defined(s, xbar="sum(x[i], i)/n", ybar="sum(y[i], i)/n", S_xx="sum((x[i] - xbar)**2, i)")
    defined(s, mhat="sum((x[i] - xbar)*y[i], i)/S_xx", bhat="ybar - mhat*xbar")
    s.define("e[i]", "y[i] - bhat - mhat*x[i]")
    return s


def model(moments=("E(eps) = 0", "Var(eps) = phi*eye(n)"), **more):
    s = Notation(
        positive="phi lam tau",
        positive_sequences="w",
        vectors={"eps": "n", "new": "n", "beta": "p", "a": "p", "c": "n", "f": "n", "b": "p"},
        matrices={"X": "n p", "A": "n n", "V": "n n", "D": "p n", "C": "p n", "P": "p p"},
        symmetric="V P",
        random="eps new eps0",
        moments=[*moments, "E(new) = 0", "Var(new) = phi*eye(n)", "E(eps0) = 0", "Var(eps0) = phi"],
        **more,
    )
    defined(s, y="X@beta + eps", G="inv(X.T@X)", H="X@G@X.T", betahat="G@X.T@y", W="diag(w)")
    defined(s, e="y - X@betahat", RSS="norm(e)**2", R="inv(X.T@X + lam*eye(p))", ridge="R@X.T@y")
    defined(s, wls="inv(X.T@W@X)@X.T@W@y", gls="inv(X.T@inv(V)@X)@X.T@inv(V)@y")
    s.define("ell(b, phi)", "-n/2*log(2*pi*phi) - norm(y - X@b)**2/(2*phi)")
    return s


APART = {"uncorrelated": "eps new eps0"}
SETTINGS = {
    "numbers": numbers,
    "moments": sample,
    "uncorrelated": lambda: sample(uncorrelated="Y"),
    "independent": lambda: sample(independent="Y"),
    "normal": lambda: sample(independent="Y", normal="Y"),
    "line": line,
    "model": model,
    "apart": lambda: model(**APART),
    "gaussian": lambda: model(normal="eps"),
    "entries": lambda: model(["E(eps[i]) = 0", "Var(eps[i]) = phi"], **APART),
    "weighted": lambda: model(["E(eps[i]) = 0", "Var(eps[i]) = phi/w[i]"], **APART),
    "correlated": lambda: model(["E(eps) = 0", "E(eps@eps.T) = V"]),
    "unknown": lambda: model([]),
}

TRUE = {
    "numbers": """
E(a*X + b) = a*E(X) + b
Var(a*X + b) = a**2*Var(X)
Var(X) = E(X**2) - E(X)**2
Var(X) = E((X - E(X))**2)
Var(X + Y) = Var(X) + Var(Y) + 2*Cov(X, Y)
Cov(a*X + b*Y, Z) = a*Cov(Z, X) + b*Cov(Y, Z)
E((X - theta)**2) = Var(X) + (E(X) - theta)**2
E(X**2) >= E(X)**2
Var(X - Y) >= 0
E((X - Y)**2) >= 0
argmin(E((X - c)**2), c) = E(X)
argmin(E((Y - a - b*X)**2), a, b) = (E(Y) - Cov(X, Y)/Var(X)*E(X), Cov(X, Y)/Var(X))
diff(E((X - c)**2), c) = -2*E(X - c)
E(U*W) = E(U)*E(W)
E(g(U)*exp(W)) = E(g(U))*E(exp(W))
Var(U*W) = E(U**2)*E(W**2) - E(U)**2*E(W)**2
Var(P - Q) = Var(P) + Var(Q)
Var(X + Y) = Var(X) + Var(Y) | E(X*Y) = E(X)*E(Y)
E((N - mu)**4) = 3*phi**2 | E(N) = mu | Var(N) = phi
E(exp(t*N)) = exp(t*mu + t**2*phi/2) | E(N) = mu | Var(N) = phi
Var((X - mu)/sqrt(phi)) = 1 | Var(X) = phi
Var(sum(x[i]*V[i], i)) = sum(sum(x[i]*x[j]*Cov(V[i], V[j]), j), i)
E(sum(log(V[i]), i)) = sum(E(log(V[i])), i)
""",
    "moments": """
E(Ybar) = mu
E(Y[i]**2) = phi + mu**2
E(Y[1] + Y[n]) = 2*mu
E(sum((Y[i] - mu)**2, i)) = n*phi
E(sum(Y[i] - Y[i-1], i, 2, n)) = 0
E(diff(ell, mu)) = 0
E(diff(ell, phi)) = 0
-E(diff(ell, phi, 2)) = n/(2*phi**2)
""",
    "uncorrelated": """
Var(Ybar) = phi/n
E(S2) = phi
E(sum((Y[i] - Ybar)**2, i)) = (n - 1)*phi
Var(sum(d[i]*Y[i], i)) = phi*sum(d[i]**2, i)
Cov(Y[i] - Ybar, Ybar) = 0
Var(Y[i] - Ybar) = phi*(1 - 1/n)
Cov(Y[i], Y[j]) = 0 | i != j
Cov(Y[i] - Ybar, Y[j] - Ybar) = -phi/n | i != j
E(sum((Y[i] - Y[i-1])**2, i, 2, n)) = 2*(n - 1)*phi
Var(diff(ell, mu)) = n/phi
""",
    "independent": """
Var(S2) = mu4/n - phi**2*(n - 3)/(n*(n - 1)) | E((Y[i] - mu)**4) = mu4
Var(sum(g(Y[i]), i)) = sum(Var(g(Y[i])), i)
Cov(Ybar, S2) = c/n | E((Y[i] - mu)**3) = c
""",
    "normal": """
Var(S2) = 2*phi**2/(n - 1)
Cov(Ybar, S2) = 0
Var(diff(ell, phi)) = n/(2*phi**2)
argmin(E((c*(n - 1)*S2 - phi)**2), c) = 1/(n + 1)
""",
    "line": """
E(mhat) = m
E(bhat) = b
Var(mhat) = phi/S_xx
Var(bhat) = phi*(1/n + xbar**2/S_xx)
Cov(mhat, bhat) = -phi*xbar/S_xx
Cov(mhat, ybar) = 0
Var(e[i]) = phi*(1 - 1/n - (x[i] - xbar)**2/S_xx)
E(sum(e[i]**2, i)) = (n - 2)*phi
Var(m*x0 + b + eps0 - bhat - mhat*x0) = phi*(1 + 1/n + (x0 - xbar)**2/S_xx)
""",
    "model": """
E(betahat) = beta
Var(betahat) = phi*inv(X.T@X)
Var(a.T@betahat) = phi*a.T@G@a
Var(e) = phi*(eye(n) - H)
Cov(betahat, e) = 0
E(RSS) = (n - p)*phi
E(sum(e[i]**2, i)) = (n - p)*phi
E(eps.T@A@eps) = phi*trace(A)
E(eps.T@A@eps) = sum(sum(A[i, j]*E(eps[i]*eps[j]), j), i)
E(eps[i]**2) = phi
Var(sum(eps[i], i)) = n*phi
Var(e[i]) = phi*(1 - H[i, i])
Var(e[i]/sqrt(phi*(1 - H[i, i]))) = 1
Cov(e[i], e[j]) = -phi*H[i, j] | i != j
sum(H[i, i], i) = p
sum(H[i, j]**2, j) = H[i, i]
trace(Cov(H@y, y)) = p*phi
Var(C@y) = phi*G + phi*(C - G@X.T)@(C - G@X.T).T | C@X = eye(p)
Var(a.T@(G@X.T + D)@y) >= Var(a.T@betahat) | D@X = 0
Var(c.T@y) = Var(a.T@betahat) + phi*norm(c - X@G@a)**2 | X.T@c = a
Var(a.T@betahat) + phi*norm(c - X@G@a)**2 >= Var(a.T@betahat) | X.T@c = a
Var(c.T@y) >= Var(a.T@betahat) | X.T@c = a
Var(a.T@C@y) >= Var(a.T@betahat) | C@X = eye(p)
H[i, i] <= 1
Var(A@eps) = phi*eye(n) | A.T@A = eye(n)
norm(D@y)**2 = RSS | D.T@D = eye(n) - H
f.T@inv(lam*eye(n) + X@X.T)@f = (f.T@f - f.T@X@R@X.T@f)/lam
det(lam*eye(n) + X@X.T) = lam**(n - p)/det(R)
E(ridge) - beta = -lam*R@beta
Var(ridge) = phi*R@X.T@X@R
E(norm(betahat - beta)**2) = phi*trace(G)
E(norm((eye(n) - H)@(f + eps))**2) = norm(f - H@f)**2 + (n - p)*phi
E(at(diff(ell, b), b=beta)) = 0
Var(at(diff(ell, b), b=beta)) = X.T@X/phi
Var(a.T@beta + eps0 - a.T@betahat) = phi*(1 + a.T@G@a) | Cov(eps, eps0) = 0
R@X.T = X.T@inv(X@X.T + lam*eye(n))
norm(y - X@b)**2 + lam*b.T@b = (b - ridge).T@inv(R)@(b - ridge) + y.T@y - ridge.T@inv(R)@ridge
""",
    "apart": """
Var(a.T@beta + eps0 - a.T@betahat) = phi*(1 + a.T@G@a)
E(norm(X@beta + new - X@betahat)**2) - E(RSS) = 2*p*phi
""",
    "gaussian": """
Var(RSS) = 2*(n - p)*phi**2
Var(eps.T@V@eps) = 2*phi**2*trace(V@V)
Cov(betahat, RSS) = 0
Var(sum(eps[i]**2, i)) = 2*n*phi**2
""",
    "entries": """
E(sum(sum(H[i, k]*eps[i]*eps[k], k), i)) = sum(sum(H[i, k]*E(eps[i]*eps[k]), k), i)
Var((H@f).T@eps) = sum(sum(H[i, j]*f[j], j)**2*Var(eps[i]), i)
Var(betahat) = phi*G
E(RSS) = (n - p)*phi
Var(e[i]) = phi*(1 - H[i, i])
""",
    "weighted": """
Var(wls) = phi*inv(X.T@W@X)
Var(betahat) = phi*G@X.T@inv(W)@X@G
E(sum(w[i]*eps[i]**2, i)) = n*phi
E((y - X@wls).T@W@(y - X@wls)) = (n - p)*phi
""",
    "correlated": """
Var(betahat) = G@X.T@V@X@G
E(gls) = beta
Var(gls) = inv(X.T@inv(V)@X)
Var(a.T@(gls + D@y)) >= Var(a.T@gls) | D@X = 0
Var(eps[i]) = V[i, i]
""",
    "unknown": """
E(A@eps + f) = A@E(eps) + f
Var(A@eps + f) = A@Var(eps)@A.T
E(eps.T@A@eps) = trace(A@Var(eps)) + E(eps).T@A@E(eps)
Cov(A@eps, new) = A@Cov(new, eps).T
E(norm(eps - f)**2) = trace(Var(eps)) + norm(E(eps) - f)**2
""",
}

FALSE = {
    "numbers": """
E(X*Y) = E(X)*E(Y)
Var(X + Y) = Var(X) + Var(Y)
Var(a*X) = a*Var(X)
E(X**2) = E(X)**2
E(1/X) = 1/E(X)
E(U*U) = E(U)*E(U)
E(U*X) = E(U)*E(X)
E(P**2*Q) = E(P**2)*E(Q)
Cov(g(P), Q) = 0
Cov(g(U + W), W) = 0
E((X - E(X))**3) = 0
Var(X) > 0
E(exp(X)) = exp(E(X) + Var(X)/2)
E(exp(N**2)) = exp(E(N**2) + Var(N**2)/2)
diff(E(X), mu) = 0 | E(X) = mu
at(E(X), mu=0) = mu | E(X) = mu
E(X) = X
""",
    "moments": """
Var(Ybar) = phi/n
E(S2) = phi
E(Y[n + 1]) = mu
E(sum(Y[i-1], i)) = n*mu
""",
    "uncorrelated": """
Cov(Y[i], Y[j]) = 0
Cov(Y[i], Y[j]) = phi
Cov(Y[1], Y[n]) = 0
Var(sum(Y[i]**2, i)) = sum(Var(Y[i]**2), i)
E(sum((Y[i] - Ybar)**2, i)) = n*phi
""",
    "independent": """
Var(S2) = 2*phi**2/(n - 1)
Cov(Ybar, S2) = 0
Cov(g(Ybar), Y[1]) = 0
""",
    "model": """
E(RSS) = n*phi
Var(RSS) = 2*(n - p)*phi**2
Cov(betahat, RSS) = 0
Var(e[i]) = phi
E(ridge) = beta
X@X.T = eye(n) | X.T@X = eye(p)
Var(c.T@y) >= Var(a.T@betahat)
det(lam*eye(n) + X@X.T) = 1/det(R)
sum(H[j, i], i) = H[j, j]
sum(A[i, j]**2, j) = A[i, i]
sum(X[i, i], i) = p
Var(a.T@beta + eps0 - a.T@betahat) = phi*(1 + a.T@G@a)
Var(a.T@(G@X.T + D)@y) >= Var(a.T@betahat)
E(sqrt(RSS)) = sqrt((n - p)*phi)
""",
    "unknown": """
Var(betahat) = phi*G | E(eps[i]) = 0 | Var(eps[i]) = phi
Var(A@eps) = A.T@Var(eps)@A
Cov(eps, new) = Cov(new, eps)
E(eps) = 0 | E(eps[1]) = 0
""",
}


def listed(table):
    return [(name, case) for name, text in table.items() for case in cases(text)]


@pytest.mark.parametrize(("setting", "case"), listed(TRUE))
def test_true_claim_is_proved(setting, case):
    assert is_proved(SETTINGS[setting](), case)


@pytest.mark.parametrize(("setting", "case"), listed(FALSE))
def test_false_claim_is_not_proved(setting, case):
    assert not is_proved(SETTINGS[setting](), case)


def test_nothing_false_is_proved_of_their_relatives():
    notations = {name: make() for name, make in SETTINGS.items()}
    check_mutants([(notations[name], case) for name, case in listed(TRUE) + listed(FALSE)])
