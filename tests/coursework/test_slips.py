"""Students who make one or two slips, and go on from their own answers, lose only those marks.

Each question has several natural ways to work it, written as a student would, and several slips,
listed by the assignment or not. A slip is an edit to the code, which later cells may then use.
"""

import os
import random
from itertools import combinations

import pytest
from coursework.students import sit

from gausslik.coursework.course import Course
from gausslik.coursework.setting.assigning import assign

# How many choices of ways to try for each slip, and what share of the pairs of slips.
TRIES, PAIRS = (12, 1.0) if os.environ.get("GAUSSLIK_EVERY_SLIP") else (2, 0.15)

# label: (ways, slips). A slip replaces some text, in any of the ways that holds it.
WORK = {
    "likelihood": {
        "rss-function": (
            ["def answer(x, y, c, rest):\n e = y - rest - x/c\n return np.sum(e**2)\nrss = answer"],
            [("np.sum", "np.mean"), ("e**2", "abs(e)"), ("x/c", "x*c")],
        ),
        "loglik-function": (
            [
                "def ell(rss, n, sd):\n phi = sd**2\n"
                " return -n/2*math.log(2*math.pi*phi) - rss/(2*phi)\nanswer = ell"
            ],
            [("sd**2", "sd"), ("2*math.pi", "math.pi"), ("rss/(2*phi)", "rss/2*phi")],
        ),
        "maker-rss": (
            [
                "q6 = 1*rss(load, length, 1/m0, b0)\nanswer = q6",
                "q6 = 1*((length - m0*load - b0)**2).sum()\nanswer = round(q6, 4)",
            ],
            [("1*", "1/load.size*"), ("m0", "(m0 + 0.1)")],
        ),
        "maker-loglik": (
            [
                "q7 = 1*ell(q6, len(load), sigma)\nanswer = q7",
                "q7 = 1*ell(rss(load, length, 1/m0, b0), len(load), sigma)\nanswer = q7",
                "q7 = 1*(-len(load)/2*np.log(2*np.pi*sigma**2) - q6/2/sigma**2)\nanswer = q7",
            ],
            [("1*", "-1*"), ("len(load)", "(len(load) - 1)")],
        ),
        "best-line": (
            ["m, b = np.polyfit(load, length, 1)\nanswer = [m, b]"],
            [("[m, b]", "[b, m]"), ("load, length", "load[1:], length[1:]")],
        ),
        "gain": (
            [
                "answer = 1*(ell(rss(load, length, 1/m, b), load.size, sigma) - q7)",
                "answer = 1*(ell(sum((length - m*load - b)**2), load.size, sigma)"
                " - ell(q6, load.size, sigma))",
                "answer = 1*(q6 - sum((length - m*load - b)**2)) / (2*sigma**2)",
                "answer = 1*(q6 - rss(load, length, 1/m, b)) / (2*sigma**2)",
            ],
            [("1*", "3*")],
        ),
        "worse-sensor": (
            [
                "answer = 1*(ell(q6, load.size, 2*sigma) - q7)",
                "answer = 1*(ell(q6, load.size, 2*sigma) - ell(q6, load.size, sigma))",
                "answer = 1*(-load.size*np.log(2) + 3*q6/(8*sigma**2))",
            ],
            [("1*", "3*")],
        ),
    },
    "inference": {
        "ratio": (
            ["n, p, q, F = sp.symbols('n p q F')\nlr = n*sp.log(1 + q*F/(n - p))\nanswer = lr"],
            [("q*F/", "F/"), ("n - p", "n - p + q")],
        ),
        "se-function": (
            [
                "def se(X, y):\n n, p = X.shape\n V = np.linalg.inv(X.T @ X)\n"
                " e = y - X @ V @ X.T @ y\n return np.sqrt(e @ e / (n - p) * np.diag(V))\n"
                "answer = se"
            ],
            [("(n - p)", "n"), ("(n - p)", "(n - p - 1)")],
        ),
        "coefficients": (
            [
                "X = np.column_stack([gas*0 + 1, temperature, wind])\nV = np.linalg.inv(X.T @ X)\n"
                "b = V @ X.T @ gas\nanswer = b"
            ],
            [("answer = b", "answer = b[[1, 2, 0]]"), ("@ gas", "@ np.round(gas)")],
        ),
        "variance": (
            ["s2 = np.sum((gas - X @ b)**2) / (gas.size - 3)\nanswer = s2"],
            [(" - 3)", ")"), (" - 3)", " - 1)")],
        ),
        "interval": (
            [
                "from scipy.special import stdtrit\nt = stdtrit(gas.size - 3, 0.95)\n"
                f"answer = b[2] + np.array([-t, t]) * {error}"
                for error in ("np.sqrt(s2*V[2, 2])", "se(X, gas)[2]")
            ],
            [("0.95", "0.975"), ("size - 3", "size - 1")],
        ),
        "tomorrow": (
            [
                f"z = np.array([1, -4, 20])\nh = {t}*np.sqrt(s2*(1 + z @ V @ z))\n"
                "answer = [z @ b - h, z @ b + h]"
                for t in ("t", "stdtrit(gas.size - 3, 0.95)")
            ],
            [("1 + z", "z"), ("-4", "4")],
        ),
        "more-weather": (
            [
                "W = np.column_stack([X, sunshine, humidity])\nd = gas.size\n"
                f"r1, r0 = np.linalg.lstsq(W, gas)[1][0], {small}\n"
                f"f = (r0 - r1)/2/(r1/(d - 5))\nanswer = [f, 4 - {gain}]"
                for small in ("np.linalg.lstsq(X, gas)[1][0]", "s2*(d - 3)")
                for gain in ("d*np.log(r0/r1)", "float(lr.subs({n: d, p: 5, q: 2, F: f}))")
            ],
            [("4 - ", "2 - ")],
        ),
    },
    "assumptions": {
        "averages-function": (
            [
                "def ell(e, w, phi):\n v = phi/w\n"
                " return -0.5*np.sum(np.log(2*np.pi*v) + e**2/v)\nanswer = ell"
            ],
            [("phi/w", "phi*w"), ("2*np.pi", "np.pi")],
        ),
        "calibration": (
            [
                "w = repeats\nm, b = np.polyfit(dose, signal, 1, w=np.sqrt(w))\nanswer = [b, m]",
            ],
            [
                ("w = repeats", "w = 1/repeats"),
                ("w = repeats", "w = repeats**0"),
                ("np.sqrt(w)", "w"),
                ("[b, m]", "[m, b]"),
                ("w = repeats", "w = repeats**0.5"),
            ],
        ),
        "one-reading": (
            [f"answer = np.sum({w}*(signal - b - m*dose)**2) / 12" for w in ("w", "repeats")],
            [("12", "10"), ("12", "11")],
        ),
        "dirty-tube": (
            ["c = np.median(blanks)\ns = np.mean(abs(blanks - c))\nanswer = [c, s]"],
            [("np.median", "np.mean"), ("s = np.mean", "s = np.median"), ("s = ", "s = 15/14*")],
        ),
        "which-noise": (
            [
                f"answer = 2*({heavy} - {light})"
                for heavy in ("-15*np.log(2*s) - 15", "np.sum(-np.log(2*s) - abs(blanks - c)/s)")
                for light in (
                    "ell(blanks - blanks.mean(), np.ones(15), blanks.var())",
                    "-7.5*(np.log(2*np.pi*blanks.var()) + 1)",
                )
            ],
            [("= 2*", "= -2*")],
        ),
    },
    "practice": {
        "slope-function": (
            [
                "def slope(x, y):\n dx = x - np.mean(x)\n"
                " return np.sum(dx*(y - y.mean())) / np.sum(dx**2)\nanswer = slope"
            ],
            [("dx**2", "(y - y.mean())**2"), ("/ np.sum", "/ np.mean")],
        ),
        "slope": (
            [
                "ok = algae > 0\nt, y = (seconds[ok] - seconds[0])/86400, algae[ok]\n"
                f"answer = {how}"
                for how in ("slope(t, y)", "np.polyfit(t, y, 1)[0]")
            ],
            [("/86400", ""), ("86400", "3600"), ("algae > 0", "algae > 40")],
        ),
        "three-aics": (
            [
                "n = y.size\nr = np.polyfit(t, y, 1, full=True)[1][0]\n"
                "aic = n*np.log(2*np.pi*r/n) + n + 6\nanswer = [aic, aic - 2, n*np.log(r/n) + 4]"
            ],
            [("+ 4]", "+ 6]"), ("n + 6", "n + 4")],
        ),
        "doubling": (
            [
                f"double = np.log(2) / {how}\nanswer = double"
                for how in ("slope(t, np.log(y))", "np.polyfit(t, np.log(y), 1)[0]")
            ],
            [("np.log(2)", "1"), ("np.log(2)", "2")],
        ),
        "fair": (
            [
                "r2 = np.polyfit(t, np.log(y), 1, full=True)[1][0]\n"
                f"answer = {how} - 2*np.log(y).sum()"
                for how in ("aic - (n*np.log(2*np.pi*r2/n) + n + 6)", "n*np.log(r/r2)")
            ],
            [("- 2*", "+ 2*")],
        ),
        "closing": (
            [
                f"answer = t.mean() + (np.log(500) - np.log(y).mean()) / {rate} - t[-1]"
                for rate in ("(np.log(2)/double)", "np.polyfit(t, np.log(y), 1)[0]")
            ],
            [("t[-1]", "t[0]")],
        ),
    },
    "laboratory": {
        "squared-period": (
            ["t, s, N = sp.symbols('t s N')\nbar = 2*t*s/N**2\nanswer = bar"],
            [("N**2", "N"), ("2*t", "3*t")],
        ),
        "gravity": (
            ["m = sp.Symbol('m')\ng = 4*sp.pi**2/m\nanswer = g"],
            [("4*sp.pi**2", "2*sp.pi"), ("4*", "2*")],
        ),
        "gravity-error": (
            [f"dg = {how}*s\nanswer = dg" for how in ("-g.diff(m)", "g/m", "4*sp.pi**2/m**2")],
            [("*s\n", "*s/2\n")],
        ),
        "mean-function": (
            ["combine = lambda y, sd: sum(y/sd**2) / sum(1/sd**2)\nanswer = combine"],
            [("sd**2", "sd"), ("sd**2", "sd**4")],
        ),
        "chi2-function": (
            ["def chi2(e, sd):\n return ((e/sd)**2).sum()\nanswer = chi2"],
            [(".sum()", ".mean()"), ("(e/sd)**2", "abs(e/sd)")],
        ),
        "class-value": (
            [
                f"G, dG = {how}, sum(bench_sd**-2)**-0.5\nanswer = [G, dG]"
                for how in ("combine(bench_g, bench_sd)", "np.average(bench_g, 0, bench_sd**-2)")
            ],
            [("**-0.5", "**-1"), ("**-0.5", "**-0.5/6**0.5")],
        ),
        "agreement": (
            [
                f"from scipy.special import chdtrc\nc = {how}\nanswer = [c, chdtrc(5, c)]"
                for how in ("chi2(bench_g - G, bench_sd)", "sum((bench_g - G)**2/bench_sd**2)")
            ],
            [("(5,", "(6,"), ("(5,", "(4,")],
        ),
        "slope": (
            [
                f"sd = {how}\n"
                "(k, _), C = np.polyfit(length, (time/10)**2, 1, w=1/sd, cov='unscaled')\n"
                "dk = C[0, 0]**0.5\nanswer = [k, dk]"
                for how in ("time*float(bar.subs({t: 1, s: time_sd, N: 10}))", "time*time_sd/50")
            ],
            [("'unscaled'", "True"), ("1/sd", "1/sd**2")],
        ),
        "own-value": (
            [
                f"mine = {value}\nerror = {error}\nanswer = [mine, error]"
                for value, error in [
                    ("float(g.subs(m, k))", "float(dg.subs({m: k, s: dk}))"),
                    ("float(g.subs(m, k))", "mine*dk/k"),
                    ("4*np.pi**2/k", "mine*dk/k"),
                ]
            ],
            [("error = ", "error = 2*")],
        ),
        "apart": (
            ["answer = (mine - G) / np.sqrt(error**2 + dG**2)"],
            [(" + dG**2", "")],
        ),
    },
}

# Unlisted slips in a variable that no answer shows. Only a person can follow these.
OUT_OF_SIGHT = {("w = repeats", "w = repeats**0.5"), ("86400", "3600"), ("algae > 0", "algae > 40")}


def students(work, chance):
    """Give the cells of each student, with the slips that they made."""
    slips = [(label, slip) for label, (_, listed) in work.items() for slip in listed]
    pairs = [pair for pair in combinations(slips, 2) if pair[0][0] != pair[1][0]]
    pairs = chance.sample(pairs, round(PAIRS * len(pairs))) * (TRIES // 6 or 1)
    for made in [(), *((slip,) for slip in slips)] * TRIES + pairs:
        cells = {label: chance.choice(ways) for label, (ways, _) in work.items()}
        for label, (old, new) in made:
            assert old in cells[label]
            cells[label] = cells[label].replace(old, new)
        yield cells, dict(made)


@pytest.mark.parametrize("name", WORK)
def test_only_the_slips_cost_marks(name, tmp_path):
    course = Course(assign(name, tmp_path / "course", seed="slips"))
    full, asked = {item.label: item.points for item in course.items}, 0
    everyone = list(students(WORK[name], random.Random(0)))
    for number, (cells, slips) in enumerate(everyone):
        marks = sit(course, f"s{number}", cells)
        lost = {label for label, mark in marks.items() if mark.points < full[label]}
        doubted = {label for label, mark in marks.items() if mark.doubt} - slips.keys()
        assert lost - doubted <= slips.keys() and bool(lost) == bool(slips), (slips, cells)
        assert not doubted or len(slips) > 1 or OUT_OF_SIGHT & set(slips.values()), (slips, cells)
        asked += bool(doubted)
    print(f"{name}: {len(everyone)} students, of whom {asked} had a later answer sent to review")
