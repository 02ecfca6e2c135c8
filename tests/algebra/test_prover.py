"""The prover alone, at the edges of domains, and on a first course's sums and estimates."""

import pytest
from proofs import cases, check_mutants, is_proved

from gausslik.algebra import Notation


def notation():
    s = Notation(
        real="a b m r mu",
        positive="u lam q sigma R",
        counts="N p",
        sequences="x y",
        positive_sequences="w",
    )
    s.define("ybar", "sum(y[i], i)/n")
    s.define("ell", "-n/2*log(2*pi*sigma**2) - R/(2*sigma**2)")
    s.define("poisson", "prod(lam**y[i]*exp(-lam)/factorial(y[i]), i)")
    s.define("bernoulli", "prod(q**y[i]*(1 - q)**(1 - y[i]), i)")
    return s


TRUE = """
a*m = b <=> m = b/a
(a**2 - 1)/(a - 1) = 3 <=> a = 2
exp(log(a)) = 2 <=> a = 2
(a - 2)**2 = 0 <=> a = 2
(a - 2)**3*(a + 1)**2 = 0 <=> (a - 2)*(a + 1) = 0
(a - 2)**3 > 0 <=> a > 2
((a - 1)*(a - 3))/a = 0 <=> (a - 1)*(a - 3) = 0
b = (m - a)**6000 <=> b = (m - a)**6000
sqrt(a)**2 = abs(a)
sum(1/x[i], i) = 0 <=> x[1]*sum(1/x[i], i) = 0
integral(t**(u - 1)*exp(-t/2)*t, t, 0, oo) = 2**(u + 1)*u*Gamma(u)
a**2/a != 0
a**b*a**m = a**(b + m)
log(a*b) = log(a) + log(b)
log(prod(y[i], i)) = sum(log(y[i]), i)
(a*b)**n = a**n*b**n
(-a)**(2*n) = a**(2*n)
tan(a)*cos(a) = sin(a)
argmin((sqrt(m)**2 + 1)**2, m) = 0
argmin((m - 1)**2 + (b - 2)**2, b, m) = (2, 1)
sum(1/(n - 1), i, 2, n) = 1 | n >= 2
sum(x[i]/(n - 1), i, 2, n) = sum(x[i], i, 2, n)/(n - 1)
sum((x[i] + y[i])/(n - 1), i, 2, n) = sum(x[i]/(n - 1), i, 2, n) + sum(y[i]/(n - 1), i, 2, n)
sum(sum(1, j, 1, i - 1), i) = n*(n - 1)/2
diff(prod(1 + w[i]*u, i), u) = prod(1 + w[i]*u, i)*sum(w[i]/(1 + w[i]*u), i)
diff(prod(w[i], i), w[k]) = prod(w[i], i)/w[k]
sum(x[n] - a, n, 1, N) = sum(x[t], t, 1, N) - N*a
diff(ell, sigma**2) = -n/(2*sigma**2) + R/(2*sigma**4)
diff(ell, sigma**2, 2) = n/(2*sigma**4) - R/sigma**6
diff(ell, sigma**2) = 0 <=> sigma**2 = R/n
factorial(n + 1) = (n + 1)*factorial(n)
factorial(n)/factorial(n - 1) = n
binomial(n, 2) = n*(n - 1)/2
binomial(n, k) = factorial(n)/(factorial(k)*factorial(n - k))
binomial(n, k) = binomial(n, n - k)
k*binomial(n, k) = n*binomial(n - 1, k - 1)
binomial(n + 1, k) = binomial(n, k) + binomial(n, k - 1)
binomial(5, 2) = 10
sum(i**3, i) = sum(i, i)**2
sum((2*i - 1), i) = n**2
sum(r**k, k, 0, n - 1) = (1 - r**n)/(1 - r)
(1 - r)*sum(r**k, k, 0, n) = 1 - r**(n + 1)
sum(2**k, k, 0, n) = 2**(n + 1) - 1
sum(2**i*(x[i] + 1), i) = sum(2**i*x[i], i) + sum(2**i, i)
sum(r**k, k, 0, oo) = 1/(1 - r) | abs(r) < 1
sum(r**(2*k), k, 0, oo) = 1/(1 - r**2) | -1 < r < 1
sum(k*q*(1 - q)**(k - 1), k, 1, oo) = 1/q | q < 1
sum(lam**k/factorial(k), k, 0, oo) = exp(lam)
sum(k*exp(-lam)*lam**k/factorial(k), k, 0, oo) = lam
sum(k*lam**k/factorial(k), k, 1, oo) = lam*sum(lam**(k - 1)/factorial(k - 1), k, 1, oo)
sum((k - lam)**2*exp(-lam)*lam**k/factorial(k), k, 0, oo) = lam
sum(binomial(n, k)*a**k*b**(n - k), k, 0, n) = (a + b)**n
sum(binomial(n, k), k, 0, n) = 2**n
sum(k*binomial(n, k)*q**k*(1 - q)**(n - k), k, 0, n) = n*q
sum((k - n*q)**2*binomial(n, k)*q**k*(1 - q)**(n - k), k, 0, n) = n*q*(1 - q)
log(poisson) = sum(y[i], i)*log(lam) - n*lam - sum(log(factorial(y[i])), i)
diff(log(poisson), lam) = 0 <=> lam = ybar | y[i] >= 0
argmax(poisson, lam) = ybar | ybar > 0
argmax(log(poisson), lam) = ybar | ybar > 0
diff(log(bernoulli), q) = 0 <=> q = ybar | q < 1
argmax(bernoulli, q) = ybar | q < 1 | 0 < ybar < 1
argmax(k*log(r) + (n - k)*log(1 - r), r) = k/n | k < n
integral((t - 1/2)*t**2, t, 0, 1)/integral((t - 1/2)**2, t, 0, 1) = 1
integral(2*exp(t**2), t, 0, 1) = 2*integral(exp(t**2), t, 0, 1)
diff(u*integral(exp(t**2), t, 0, a), u) = integral(exp(t**2), t, 0, a)
erf(1.96/sqrt(2)) > 0.95
"""

FALSE = """
(a**2 - 1)/(a - 1) = 2 <=> a = 1
(a**2 - 4)/(a - 2) = 0 <=> a**2 - 4 = 0
exp(log(a)) = -1 <=> a = -1
sqrt(a)**2 = b <=> a = b
m = b/a <=> a*m = b
log(a) + log(b) = 0 <=> a*b = 1
sum(1/x[i], i, 2, n) = 0 <=> x[1]*sum(1/x[i], i, 2, n) = 0
sum(x[i]/x[i], i) = n <=> a = a
(a - 2)**2 > 0 <=> a > 2
a*(a - 1) = 0 <=> a = 1
argmin((sqrt(m)**2 + 1)**2, m) = -1
argmin(m**2*m/m, m) = 0
argmin(exp(log(m)) + m**2, m) = -1/2
argmin(m**2, m) = argmin(m**3/m, m)
(a - b)/(a - b) = 1 | a = b
sqrt(-u)**2 = -u
log(a) + log(-a) = log(-a**2)
1/0 = 1/0
sum((i - 1)/(i - 1), i) = n
diff(abs(a - 3), a) = 0 <=> sign(a - 3) = 0
at(diff(abs(m), m), m=0) = 0
at(diff(sqrt(m**2), m), m=0) = 0
diff(abs(m - a), m) = 0 | m = a
diff(prod(x[i], i), x[k]) = 0 | prod(x[i], i) = 0
diff(prod(x[i] - m, i), m) = 0 | prod(x[i] - m, i) = 0
sum(1/(n - 1), i, 2, n) = 1
prod(exp(1/(n - 1)), i, 2, n) = exp(1)
sum(1/a, i, 2, n) >= 1 | 0 <= a <= n - 1
sum(log(a), i, 2, n) + abs(a) = sum(log(a), i, 2, n) + a
sum(log(x[i]), i, 2, n) + abs(x[1]) = sum(log(x[i]), i, 2, n) + x[1]
sum(sum(1/(i - 1), j, 2, i), i) = n
sum(sum(1, j, 1, i - 1), i, 0, n) = n*(n - 1)/2 - 1
argmin((m - 1)**2 + (b - 2)**2, m, b) = argmin((m - 1)**2 + (b - 2)**2, b, m)
(a**b)**m = a**(b*m)
(-a)**n = a**n
a**(-b) > 0 | a >= 0
a**b + abs(a) = a**b + a
sum(r**k, k, 0, oo) = 1/(1 - r)
sum(2**k, k, 0, oo) = -1
sum(lam**k/factorial(k), k, 1, oo) = exp(lam)
sum(binomial(n, k), k) = 2**n
binomial(n, p) > 0
x[n + 1] > 0 | x[i] > 0
integral(t**(a - 1)*exp(-t), t, 0, oo) = Gamma(a)
diff(integral(exp(u*t), t, 0, oo), u) = 0
diff(integral(exp(u*t), t, 0, 1), u) = 0
diff(integral(exp(u*t**2), t, 0, 1), u) = 1.01*diff(integral(exp(u*t**2), t, 0, 1), u)
factorial(2*n) = 2*factorial(n)
diff(ell, sigma**2) = diff(ell, sigma)
argmax(poisson, lam) = ybar
erf(1.95/sqrt(2)) > 0.95
"""


@pytest.mark.parametrize("case", cases(TRUE))
def test_true_step_is_proved(case):
    assert is_proved(notation(), case)


@pytest.mark.parametrize("case", cases(FALSE))
def test_false_step_is_not_proved(case):
    assert not is_proved(notation(), case)


def test_nothing_false_is_proved_of_their_relatives():
    s = notation()
    check_mutants([(s, case) for case in cases(TRUE + FALSE)])
