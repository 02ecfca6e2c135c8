"""The true claims of a course on least squares, and the false ones that look like them."""

import pytest

from gausslik.algebra import Notation


def course():
    s = Notation(
        real="m b m2 b2 mu c t rho theta a RSS_a RSS_b",
        positive="phi sigma u lam tau nu K V R R0 R1 q scale",
        counts="p d",
        sequences="x y z beta X g0 h pr",
        positive_sequences="w v",
        functions="g",
        indices={"j": "p", "k": "p", "l": "n"},
    )
    for name, meaning in {
        "e[i]": "y[i] - m*x[i] - b",
        "RSS(m, b)": "sum(e[i]**2, i)",
        "f(y, mu, phi)": "1/sqrt(2*pi*phi)*exp(-(y - mu)**2/(2*phi))",
        "L(m, b, phi)": "prod(f(y[i], m*x[i] + b, phi), i)",
        "ell(m, b, phi)": "-n/2*log(2*pi*phi) - RSS(m, b)/(2*phi)",
        "ll(R, phi)": "-n/2*log(2*pi*phi) - R/(2*phi)",
        "xbar": "sum(x[i], i)/n",
        "ybar": "sum(y[i], i)/n",
        "ywbar": "sum(w[i]*y[i])/sum(w[i])",
        "S_xx": "sum((x[i] - xbar)**2, i)",
        "S_yy": "sum((y[i] - ybar)**2, i)",
        "S_xy": "sum((x[i] - xbar)*(y[i] - ybar), i)",
        "mhat": "S_xy/S_xx",
        "bhat": "ybar - mhat*xbar",
        "r[i]": "y[i] - sum(X[i, j]*beta[j], j)",
        "Q(beta)": "sum(r[i]**2, i)",
        "laplace(t)": "exp(-abs(t - mu)/scale)/(2*scale)",
        "student(t)": "Gamma((nu+1)/2)/(Gamma(nu/2)*sqrt(nu*pi)*sigma)"
        "*(1 + t**2/(nu*sigma**2))**(-(nu+1)/2)",
    }.items():
        s.define(name, meaning)
    return s


# A claim, then a bar before each assumption.
TRUE = """
log(L(m, b, phi)) = ell(m, b, phi)
L(m, b, phi) = (2*pi*phi)**(-n/2)*exp(-RSS(m, b)/(2*phi))
log(prod(f(y[i], mu, sigma**2))) = -n*log(sigma) - n/2*log(2*pi) - sum((y[i]-mu)**2)/(2*sigma**2)
log(L) = sum(log(f(y[i], m*x[i] + b, phi)), i)
ell(m, b, phi) - ell(m2, b2, phi) = (RSS(m2, b2) - RSS(m, b))/(2*phi)
ell(m, b, phi) > ell(m2, b2, phi) | RSS(m, b) < RSS(m2, b2)
ell(m, b, phi) = ell(m2, b2, phi) | RSS(m, b) = RSS(m2, b2)
L(m, b, phi) > L(m2, b2, phi) | RSS(m, b) < RSS(m2, b2)
ll(RSS_a, phi) < ll(RSS_b, phi) | RSS_a > RSS_b
ll(RSS_a, phi) = ll(RSS_b, phi) | RSS_a = RSS_b
RSS(m, b) >= 0
ell(m, b, phi) <= -n/2*log(2*pi*phi)
f(t, mu, phi) > 0
f(t, mu, phi) <= 1/sqrt(2*pi*phi)
f(0, 0, phi) > 1 | phi < 1/(2*pi)
sum(y[i] - ybar) = 0
sum((y[i] - c)**2) = S_yy + n*(ybar - c)**2
sum((y[i] - c)**2) >= S_yy
S_yy = sum(y[i]**2) - n*ybar**2
S_yy = sum((y[i] - c)**2) - sum(y[i] - c)**2/n
S_yy = sum(sum((y[i] - y[l])**2, l), i)/(2*n)
S_xy = sum((x[i] - xbar)*y[i])
RSS(m, b) = RSS(mhat, bhat) + S_xx*(m - mhat)**2 + n*(ybar - m*xbar - b)**2
RSS(mhat, bhat) + S_xx*(m - mhat)**2 + n*(ybar - m*xbar - b)**2 >= RSS(mhat, bhat)
RSS(mhat, bhat) = S_yy - S_xy**2/S_xx
1 - RSS(mhat, bhat)/S_yy = S_xy**2/(S_xx*S_yy)
at(sum(x[i]*e[i]), m=mhat, b=bhat) = 0
diff(RSS, m) = -2*sum(x[i]*e[i])
diff(ell, phi) = -n/(2*phi) + RSS/(2*phi**2)
diff(log(L), b) = sum(e[i])/phi
diff(ell, m, b) = -sum(x[i])/phi
at(diff(ell, phi, 2), phi=RSS/n) = -n**3/(2*RSS**2) | RSS > 0
ell(m, b, RSS/n) = -n/2*(log(2*pi*RSS/n) + 1) | RSS > 0
L(m, b, RSS/n) = (2*pi*RSS/n)**(-n/2)*exp(-n/2) | RSS > 0
ell(mhat, bhat, RSS(mhat, bhat)/n) = -n/2*(log(2*pi/n) + log(RSS(mhat, bhat)) + 1) | RSS(mhat, bhat) > 0 | S_xx > 0
diff(Q(beta), beta[k]) = -2*sum(X[i, k]*r[i], i)
diff(Q(beta), beta[j], beta[k]) = 2*sum(X[i, j]*X[i, k], i)
sum(X[i, k]*r[i], i) = sum(X[i, k]*y[i], i) - sum(sum(X[i, k]*X[i, j], i)*beta[j], j)
sum(sum(X[i, j]*beta[j], j)**2, i) = sum(sum(beta[j]*beta[k]*sum(X[i, j]*X[i, k], i), k), j)
integral(f(t, mu, phi), t, -oo, oo) = 1
integral(t*f(t, mu, phi), t, -oo, oo) = mu
integral((t - mu)**2*f(t, mu, sigma**2), t, -oo, oo) = sigma**2
integral((t - mu)**4*f(t, mu, phi), t, -oo, oo) = 3*phi**2
integral(abs(t - mu)*f(t, mu, phi), t, -oo, oo) = sqrt(2*phi/pi)
integral(-log(f(t, mu, phi))*f(t, mu, phi), t, -oo, oo) = (log(2*pi*phi) + 1)/2
integral(exp((t - mu)**2/(2*phi))/sqrt(2*pi*phi), t, -oo, oo) = oo
integral(laplace(t), t, -oo, oo) = 1
integral((t - mu)**2*laplace(t), t, -oo, oo) = 2*scale**2
integral(1/u, t, a, a + u) = 1
2*(ll(R1, R1/n) - ll(R0, R0/n)) = n*log(R0/R1)
n*log(R0/R1) = n*log(1 + d/(n - p)*((R0 - R1)/d)/(R1/(n - p))) | n > p
n*log(R0/R1) >= 0 | R0 >= R1
-n*log(1 - (1 - R1/R0)) = n*log(R0/R1)
R/n < R/(n - p) | n > p
ll(u**2*R, u**2*phi) = ll(R, phi) - n*log(u)
log(prod(f(log(v[i]), mu, phi)/v[i])) = sum(log(f(log(v[i]), mu, phi))) - sum(log(v[i]))
log(prod(f(y[i], mu, phi/w[i]))) = ll(sum(w[i]*(y[i] - mu)**2), phi) + sum(log(w[i]))/2
sum(w[i]*(y[i] - ywbar)) = 0
sum((sqrt(w[i])*y[i] - sqrt(w[i])*mu)**2) = sum(w[i]*(y[i] - mu)**2)
sum(z[i-1]**2, i, 2, n) = sum(z[i]**2) - z[n]**2
sum(z[i] - z[i-1], i, 2, n) = z[n] - z[1]
(1 - rho**2)*z[1]**2 + sum((z[i] - rho*z[i-1])**2, i, 2, n) = sum(z[i]**2) - 2*rho*sum(z[i]*z[i+1], i, 1, n-1) + rho**2*sum(z[i]**2, i, 2, n-1) | n >= 2
log(f(z[1], 0, phi)*prod(f(z[i], rho*z[i-1], phi*(1 - rho**2)), i, 2, n)) = -n/2*log(2*pi*phi) - (n-1)/2*log(1 - rho**2) - (z[1]**2 + sum((z[i] - rho*z[i-1])**2, i, 2, n)/(1 - rho**2))/(2*phi) | -1 < rho < 1
log(f(t, 0, phi*(1 - rho**2))) = -log(2*pi*phi)/2 - log(1 - rho**2)/2 - t**2/(2*phi*(1 - rho**2)) | rho**2 < 1
log(f(t, 0, phi*(1 - rho**2))) = -log(2*pi*phi)/2 - log(1 - rho**2)/2 - t**2/(2*phi*(1 - rho**2)) | abs(rho) < 1
diff(V*u/(K + u), K) = -V*u/(K + u)**2
diff(sum((y[i] - V*v[i]/(K + v[i]))**2), K) = 2*sum((y[i] - V*v[i]/(K + v[i]))*V*v[i]/(K + v[i])**2)
sum(v[i]/(K + v[i])) = n - K*sum(1/(K + v[i]))
diff(sum((y[i] - g(x[i], theta))**2), theta) = -2*sum((y[i] - g(x[i], theta))*diff(g(x[i], theta), theta))
log(prod(laplace(y[i]))) = -n*log(2*scale) - sum(abs(mu - y[i]))/scale
diff(sum(abs(y[i] - mu)), mu) = -sum(sign(y[i] - mu))
sum(abs(-u*y[i])) = u*sum(abs(y[i]))
sum(abs(y[i])**2) = sum(y[i]**2)
abs(a + c) <= abs(a) + abs(c)
log(prod(student(z[i]))) = n*(log(Gamma((nu+1)/2)) - log(Gamma(nu/2)) - log(nu*pi)/2 - log(sigma)) - (nu+1)/2*sum(log(1 + z[i]**2/(nu*sigma**2)))
diff(log(student(t)), t) = -(nu + 1)*t/(nu*sigma**2 + t**2)
log(prod(pr[i]**y[i]*(1 - pr[i])**(1 - y[i]))) = sum(y[i]*log(pr[i]) + (1 - y[i])*log(1 - pr[i])) | 0 < pr[i] < 1
c*log(1/(1 + exp(-t))) + (1 - c)*log(1 - 1/(1 + exp(-t))) = c*t - log(1 + exp(t))
log(u) <= u - 1
exp(t) >= 1 + t
ll(R, phi) <= ll(R, R/n)
n/2*(log(R/(n*phi)) - R/(n*phi) + 1) <= 0
sum(((x[i] - xbar)/S_xx + h[i])**2) = 1/S_xx + sum(h[i]**2) | sum(h[i]) = 0 | sum(h[i]*x[i]) = 0
sum(((x[i] - xbar)/S_xx + h[i])**2) >= 1/S_xx | sum(h[i]) = 0 | sum(h[i]*x[i]) = 0
sum(h[i]*(m*x[i] + b)) = m | sum(h[i]) = 0 | sum(h[i]*x[i]) = 1
sum(y[i], i, 1, n + 1)/(n + 1) = ybar + (y[n+1] - ybar)/(n + 1)
sum((y[i] - sum(y[l], l, 1, n+1)/(n+1))**2, i, 1, n+1) = S_yy + n/(n + 1)*(y[n+1] - ybar)**2
sum(i**2) = n*(n + 1)*(2*n + 1)/6
argmax(L, m, b) = argmin(RSS, m, b)
argmin(sqrt(RSS/n), m, b) = argmin(RSS, m, b)
argmax(-n/2*log(RSS/n), m, b) = argmin(RSS, m, b) | RSS > 0
argmax(prod(laplace(y[i])), mu) = argmin(sum(abs(y[i] - mu)), mu)
argmax(-Q(beta)/(2*phi), beta) = argmin(Q(beta), beta)
argmax(L*f(m, 0, tau**2), m) = argmin(RSS + phi/tau**2*m**2, m)
argmax(ell, phi) = RSS/n | RSS > 0
argmax(L, phi) = RSS/n | RSS > 0
argmax(ll(R, sigma**2), sigma) = sqrt(R/n)
argmin(RSS, m, b) = (mhat, bhat) | S_xx > 0
argmax(L, m, b) = (mhat, bhat) | S_xx > 0
argmin(RSS, b) = ybar - m*xbar
argmin(sum(w[i]*(y[i] - mu)**2), mu) = ywbar
argmin(sum((y[i] - m*x[i])**2) + lam*m**2, m) = sum(x[i]*y[i])/(sum(x[i]**2) + lam)
argmax(-n*log(2*scale) - R/scale, scale) = R/n
argmax(R*log(q) + (n - R)*log(1 - q), q) = R/n | q < 1 | R < n
argmax(-(n - p)/2*log(phi) - R/(2*phi), phi) = R/(n - p) | n > p
S_xy**2/(S_xx*S_yy) <= 1 | S_xx > 0 | S_yy > 0 | RSS(mhat, bhat) >= 0
sqrt(phi*(1 + 1/n + (c - xbar)**2/S_xx)) > sqrt(phi*(1/n + (c - xbar)**2/S_xx)) | S_xx > 0
sum((1/n + (c - xbar)*(x[i] - xbar)/S_xx)**2) = 1/n + (c - xbar)**2/S_xx
argmax(L(m, b, RSS/n), m, b) = argmin(RSS, m, b) | RSS > 0
argmax(1/(1 + RSS), m) = argmin(exp(RSS), m)
argmin(c/2 + R*exp(-c)/2, c) = log(R)
argmin(RSS + lam*m**2, m, b) = (S_xy/(S_xx + lam), ybar - xbar*S_xy/(S_xx + lam))
argmax(prod(q**y[i]*(1 - q)**(1 - y[i])), q) = ybar | q < 1 | 0 < ybar < 1
1/sqrt(2*pi*0.01) > 1
RSS = 0 | y[i] = m*x[i] + b
sum(w[i]*y[i]) = sum(y[i]) | w[i] = 1
sum(z[i]**2) <= sum(y[i]**2) | z[i]**2 <= y[i]**2
integral(f(t, mu, phi)*f(mu, 0, tau**2), mu, -oo, oo) = f(t, 0, phi + tau**2)
integral(diff(log(f(t, mu, phi)), phi)**2*f(t, mu, phi), t, -oo, oo) = 1/(2*phi**2)
integral(exp(-sum((y[i] - mu)**2)/(2*phi)), mu, -oo, oo) = sqrt(2*pi*phi/n)*exp(-S_yy/(2*phi))
diff(sum(y[i]*m*x[i] - log(1 + exp(m*x[i]))), m, 2) <= 0
log(sum(exp(y[i]))) = c + log(sum(exp(y[i] - c)))
""".strip().splitlines()  # noqa: E501

FALSE = """
log(L(m, b, phi)) = -n/2*log(2*pi*phi) - RSS/phi
log(L(m, b, phi)) = -1/2*log(2*pi*phi) - RSS/(2*phi)
log(L(m, b, phi)) = ell + 1e-40
ell(m, b, phi) < ell(m2, b2, phi) | RSS(m, b) < RSS(m2, b2)
ell(m, b, phi) = ell(m2, b2, u) | RSS(m, b) = RSS(m2, b2)
ell(m, b, phi) <= 0
f(t, mu, phi) <= 1
RSS > 0
S_xx > 0
sum(e[i])**2 = RSS
sum(x[i]*y[i]) = sum(x[i])*sum(y[i])
sum(y[i] + c) = sum(y[i]) + c
log(sum(v[i])) = sum(log(v[i]))
prod(c*y[i]) = c*prod(y[i])
sum(abs(y[i])) = abs(sum(y[i]))
sqrt(t**2) = t
sum(w[i]*(y[i] - ybar)) = 0
sum(y[i]/w[i]) = sum(y[i])/sum(w[i])
diff(RSS, m) = 2*sum(x[i]*e[i])
diff(Q(beta), beta[k]) = -2*sum(r[i], i)
sum(sum(X[i, l], l)*y[i], i) = sum(sum(X[l, i], l)*y[i], i)
sum(sum(X[i, l]*X[l, i], l), i) = sum(sum(X[i, l]**2, l), i)
sum(z[i-1]**2, i, 2, n) = sum(z[i]**2, i, 2, n)
integral(exp((t - mu)**2/(2*phi))/sqrt(2*pi*phi), t, -oo, oo) = 1
integral(exp(-(t - mu)**2/phi)/sqrt(2*pi*phi), t, -oo, oo) = 1
integral(t**2*f(t, mu, phi), t, -oo, oo) = phi
integral((t - mu)**2*laplace(t), t, -oo, oo) = scale**2
diff(g(t, theta)**2, theta) = 2*g(t, theta)
log(u) < u - 1
log(u) >= u - 1
sum(h[i]*(m*x[i] + b)) = m | sum(h[i]*x[i]) = 1
sum(h[i]**2) = 0 | sum(h[i]) = 0 | sum(h[i]*x[i]) = 0
argmax(L, m, b) = argmax(RSS, m, b)
argmin(RSS, m, b) = argmin(sum(abs(e[i])), m, b)
argmin(c*RSS, m, b) = argmin(RSS, m, b)
argmax(ell, phi) = argmax(-RSS/(2*phi), phi)
argmax(ell, phi) = RSS/(n + 1) | RSS > 0
argmin(ell, phi) = RSS/n | RSS > 0
argmax(RSS, m, b) = (mhat, bhat) | S_xx > 0
argmin(RSS, m, b) = (bhat, mhat) | S_xx > 0
argmin(t**3 - 3*t, t) = 1
argmin(t**2, t) = argmin(t, t)
argmin(exp(-RSS), m) = argmin(RSS, m)
argmin(t**4 - 2*t**2, t) = 0
exp(1) < 2.718281828459045
""".strip().splitlines()

# These lack an assumption. They may be refuted or undecided, but never proved.
UNPROVED = """
argmax(ell, phi) = RSS/n
argmax(log(RSS), m, b) = argmax(RSS, m, b)
argmin(t**2, t) = argmax(1/t**2, t)
argmin(t**4 - 2*t**2, t) = 1
argmax(-1/(t - 1)**2 - t**2, t) = argmin(1/(t - 1)**2 + t**2, t)
sum(1, i, 3, n) = n - 2
""".strip().splitlines()

# These hold wherever both lines are defined, and the verdict says where that is.
CONDITIONAL = {
    "argmin(RSS, m, b) = (mhat, bhat)": (r"S_{xx} \ne 0",),
    "log(a*c) = log(a) + log(c)": ("a > 0", "c > 0"),
    "sqrt(a*c) = sqrt(a)*sqrt(c)": (r"a \ge 0", r"c \ge 0"),
    "log(prod(y[i])) = sum(log(y[i]))": ("y_{i} > 0",),
}


def status(case):
    claim, *given = case.split(" | ")
    return course().check(claim, given=given).status


@pytest.mark.parametrize("case", TRUE)
def test_true_claim_is_proved(case):
    assert status(case) == "proved"


@pytest.mark.parametrize("case", FALSE)
def test_false_claim_is_refuted(case):
    assert status(case) == "refuted"


@pytest.mark.parametrize("case", UNPROVED)
def test_claim_that_lacks_an_assumption_is_not_proved(case):
    assert status(case) != "proved"


@pytest.mark.parametrize("case", CONDITIONAL)
def test_claim_that_needs_a_condition_shows_it(case):
    decision = course().check(case)
    assert (decision.status, decision.conditions) == ("proved", CONDITIONAL[case])
