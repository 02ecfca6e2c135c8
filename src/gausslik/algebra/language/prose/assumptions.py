"""Read an assumption as people say it: X_i iid, X ~ N(mu, σ^2), a, b > 0, A symmetric."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Any

from ..errors import NotationError
from ..lines import split_outside_brackets
from ..parsing.lexicon import LETTER_NAMES, in_ascii
from ..parsing.preprocessor import BREAK, preprocess
from .words import with_labels_named

# The mean and the variance of each distribution, in its parameters.
DISTRIBUTIONS = {
    "n|normal|gaussian": ("{0}", "{1}"),
    "pois(son)?|po": ("{0}", "{0}"),
    "bern(oulli)?|ber": ("{0}", "({0})*(1 - ({0}))"),
    "bin(om|omial)?|b": ("({0})*({1})", "({0})*({1})*(1 - ({1}))"),
    "exp(onential)?": ("1/({0})", "1/({0})^2"),
    "u|unif(orm)?": ("(({0}) + ({1}))/2", "(({1}) - ({0}))^2/12"),
    "": ("{0}", "{1}"),  # as in X ~ (mu, σ^2)
}
# What each word declares, by the argument of Notation.
PROPERTIES = {
    r"i\.?i\.?d\.?|identically distributed": "identical",
    r"i\.?i\.?d\.?|independent(ly)?|indep\b\.?|⊥|\\perp|(random )?sample": "independent",
    "uncorrelated|white noise": "uncorrelated",
    "normal(ly)?|gaussian": "normal",
    r"not random|non-?random|non-?stochastic|constants?|fixed|known": "fixed",
    "random|stochastic": "random",
    "symmetric|positive (semi-?)?definite": "symmetric",
    "integers?|whole": "integer",
    "positive(?! (semi-?)?definite)": "positive",
    r"matrix|matrices|invertible|non-?singular|square|(of )?full (column |row )?rank": "matrix",
    "square|invertible|non-?singular": "square",
    "invertible|non-?singular|full (column )?rank": "full rank",
    "full row rank": "full row rank",
    "(semi-?)?definite": "definite",
    r"(column )?vectors?": "vector",
    "real|scalars?": "scalar",
    "idempotent": "idempotent",
    r"unit( length| norm)?|normali[sz]ed": "unit",
    r"(logistic|sigmoid)( sigmoid)?( function)?": "logistic",
}
# The words that state a relation, and what else each declares.
_STATES = {
    "positive": ("{0} > 0", ""),
    "idempotent": ("{0}@{0} = {0}", "matrix"),
    "unit": ("norm({0}) = 1", "vector"),
    "logistic": ("{0}(z) = 1/(1 + exp(-z))", ""),
}
# What the prover cannot use, but a counterexample must meet. Each is enough for its property.
_RESTRICTS = {
    "full rank": ["det(({0}).T@({0})) != 0"],
    "full row rank": ["det(({0})@({0}).T) != 0"],
    # These two keep the eigenvalues close to their mean, which is positive. The last trace is n.
    "definite": ["trace({0}) > 0", "trace({0})^2/trace(({0})^2) + 1 > trace(inv({0})@({0}))"],
}
_FILLER = (
    "are|is|be|an?(?= +[a-z]{3})|and|all|both|each|of|the|with|has|have|they|that|mutually|jointly"
    "|pairwise|distributed|variables?|numbers?|other|common|same|size|draws|from|let|assume|suppose"
)
_FOR_ALL = re.compile(
    r"[,(]?\s*(?:\bfor\s+(?:all|each|every)?|∀|\\forall)\s*[ijkt](?:\s*,\s*[ijkt])?"
    r"(?:\s*(?:!=|≠|\\neq?)\s*[ijkts]|\s*=\s*1\s*,?\s*(?:\.+|…|\\\w?dots)\s*,?\s*\w)?\s*\)?\s*$"
    r"|\s*\(\s*[ijkt]\s*(?:!=|≠|\\neq?)\s*[ijkts]\s*\)\s*$"
)
_RUN = re.compile(r"([^\s,]+?)_?\{?[1₁]\}?\s*,[^.…\\]*(?:\.\.+|…|\\\w?dots)\s*,?\s*\1_?\{?\w\}?")
_MOMENT = r"(?:with|and|,)?\s*(?:common\s+)?\b(mean|variance)\s+(.+?)(?=\s*(?:,|and\b|$))"
_SAME = "alike"  # in place of a value, for a moment that several names share
_SIZE = re.compile(
    r"((?:[^\s,]+, )*\S+?)(?: *: *| +(?:is|are) +(?:an? +|both +|all +)?| +)"
    r"\(?(\w|\d+)(?: *(?:by|[x×*]|\\times) *(\w|\d+))?\)?( matrix| matrices| vectors?)?"
)
_SPACE = re.compile(  # A ∈ R^{n×p}
    r" *(?:∈|\\in|\bin) *(?:R|ℝ|\\mathbb\{R\})\^[{(]?(\w)(?: *(?:[x×*]|\\times) *(\w))?[})]?"
)
_COMPARES = re.compile(r"[=<>≤≥≠]|\\(?:leq?|geq?|neq?)(?![a-zA-Z])")


@dataclass
class Assumed:
    """What some assumptions declare, as the arguments of ``Notation``, and their relations."""

    names: dict[str, Any] = field(default_factory=dict)
    relations: list[str] = field(default_factory=list)
    restrictions: list[str] = field(default_factory=list)  # for counterexamples alone
    # The pairs of names that are said to be independent or uncorrelated. X_i iid is (X, X).
    pairs: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    mentioned: list[str] = field(default_factory=list)  # names as they were typed, such as X_i
    unread: list[str] = field(default_factory=list)  # why each of the others cannot be read

    def declare(self, kind: str, subjects: Iterable[str]) -> None:
        self.names.setdefault(kind, []).extend(map(stem, subjects))


def read_assumptions(texts: Iterable[str]) -> Assumed:
    """Read each text, which may itself be a list.

    >>> read_assumptions(["a, b > 0; X_1, ..., X_n iid with mean mu"]).relations
    ['a > 0', 'b > 0', 'E(X_i) = mu', 'Var(X_i) = Var(X_1)']
    """
    assumed = Assumed()
    for item in (item for text in texts for item in _items(text)):
        try:
            _read(item, assumed)
        except NotationError as error:
            assumed.unread.append(str(error))
    # A stated variance says more than "the same as the first one's", so it is used first.
    assumed.relations.sort(key=lambda relation: bool(re.search(r"= (E|Var)\(\w+_1\)$", relation)))
    return assumed


def _read(item: str, assumed: Assumed) -> None:
    size = _SIZE.fullmatch(item)
    sized = map(stem, size[1].split(",")) if size else ()
    if _COMPARES.search(item) and "~" not in item:
        _relation(item, assumed)
    elif size and size[3] not in (None, "1"):
        assumed.names.setdefault("matrices", {}).update(
            dict.fromkeys(sized, f"{size[2]} {size[3]}")
        )
    elif size and (size[3] or ":" in item):
        assumed.names.setdefault("vectors", {}).update(dict.fromkeys(sized, size[2]))
    else:
        _property(item, assumed)


def is_property(text: str) -> bool:
    """Tell whether a sentence states a property of some names, and does no more."""
    assumed = read_assumptions([text])
    return not _COMPARES.search(text) and bool(assumed.names) and not assumed.unread


def stem(subject: str) -> str:
    """Return the name in X, X_i or X[i].

    >>> stem(r"\\varepsilon_{i}"), stem("X_1")
    ('varepsilon', 'X_1')
    """
    return re.sub(r"(_[ijkt]|\[[ijkt]\])$", "", plain_text(subject))


def plain_text(text: str) -> str:
    """Spell some names in ASCII."""
    return in_ascii(preprocess(text.strip()).text.replace(BREAK, ""))


def _items(text: str) -> list[str]:
    """Split a list of assumptions, each in its plainest spelling."""
    text = with_labels_named([text])[0].replace("$", "").replace(r"\sim", "~").replace("∼", "~")
    text = re.sub(r"\\(?:text|mathrm)\{([^{}]*)\}", r" \1 ", text)
    text = re.sub(r"(\\(?:hat|bar|tilde)) +(\\?\w+)", r"\1{\2}", text)
    text = re.sub(r"(?i)\b((?:all|everything)(?: [a-z]{3,})*) ?> ?0(?![\d.])", r"\1 positive", text)
    text = re.sub(r"(?i)\b(?:all|each|every) +(?=\S+ *[<>≤≥≠])", "", text)
    text = _RUN.sub(r"\1_i", text)
    text = _SPACE.sub(lambda found: f" is {found[1]} by {found[2] or 1}", text)
    text = re.sub(r"(\S+)( *~[^;~]*?[)\]]),? (?:and )?(independent of)", r"\1\2; \1 \3", text)
    items: list[str] = []
    for sentence in split_outside_brackets(text, r"[;\n]"):
        items = _with_items(items, sentence)
    return items


def _with_items(items: list[str], sentence: str) -> list[str]:
    """The a of "a, b > 0" stays with what follows it, and "with mean 0" with what it follows."""
    waiting = ""
    for part in split_outside_brackets(sentence, r",|\band\b|\bwith\b(?=[^,]*=)"):
        part = _FOR_ALL.sub("", part).strip().rstrip(".")
        if items and not waiting and re.match(r"(common )?(mean|variance) |identically", part):
            items[-1] += f" and {part}"
        elif part and (" " in part or re.search("[~⊥:]", part) or _COMPARES.search(part)):
            items, waiting = [*items, waiting + part], ""
        elif items and not waiting and any(re.fullmatch(words, part) for words in PROPERTIES):
            items[-1] += f" {part}"
        elif part:
            waiting += f"{part}, "
    if waiting and items:  # independent X, Y
        return [*items[:-1], f"{items[-1]}, {waiting}"]
    return [*items, waiting] if waiting else items


def _relation(item: str, assumed: Assumed) -> None:
    *subjects, last = split_outside_brackets(item, ",")
    sign = _COMPARES.search(last)
    if not sign or re.search(_word("is|are|has|have|independent"), item):  # words are no factors
        raise NotationError(f"Cannot read the assumption “{item.strip(', '):.60}”.")
    *sides, value = split_outside_brackets(last, "(?<![<>!=])=(?!=)")
    if sides[1:]:  # a = b = 1
        assumed.relations += [f"{side.strip()} = {value.strip()}" for side in (*subjects, *sides)]
        return
    assumed.relations += [f"{x.strip()} {last[sign.start() :]}" for x in subjects] + [last.strip()]


def _property(item: str, assumed: Assumed) -> None:
    item = re.sub(r"(?:same|equal) (mean|variance)s?(?= *(?:,|and\b|$))", rf"\1 {_SAME}", item)
    moments = dict(re.findall(_MOMENT, item))
    moments = {"mean": "0"} | moments if "white noise" in item else moments
    rest, _, distribution = re.sub(_MOMENT, "", item).partition("~")
    kinds = {kind for words, kind in PROPERTIES.items() if re.search(_word(words), item, re.I)}
    if not distribution and (named := re.search(r"\b(N|[A-Z][a-z]+|\\mathcal\{N\}) ?\(.*\)", rest)):
        rest, distribution = rest.replace(named[0], ""), named[0]
    if distribution:
        moments, kind = _distribution(distribution)
        kinds.add(kind)
    subjects = _subjects(rest)
    if "independent" in kinds and "pairwise" in item.lower() and len(subjects) != 2:
        kinds = kinds - {"independent"} | {"uncorrelated", "distributed"}
    if re.fullmatch(r"(?i)(all|everything)( \w{3,})* positive", item):
        assumed.names["all positive"] = []
    elif subjects and (kinds or moments) and all(map(_is_a_name, subjects)):
        _state(subjects, kinds, moments, assumed)
        for kind in kinds & {"independent", "uncorrelated"}:
            assumed.pairs.setdefault(kind, []).extend(_pairs(rest))
    else:
        raise NotationError(
            f"Cannot read the assumption “{item.strip(', '):.60}”. Write one like a > 0, "
            "X and Y independent, X_i iid or X ~ N(mu, sigma^2)."
        )


def _subjects(text: str) -> list[str]:
    words = _word("|".join([*PROPERTIES, _FILLER]))
    return re.sub(words, " ", text, flags=re.I).replace(",", " ").split()


def _pairs(text: str) -> list[tuple[str, str]]:
    """Return the pairs of names of which a statement of independence speaks.

    >>> _pairs("Z is independent of X, Y"), _pairs("X, Y independent"), _pairs("X_i iid")
    ([('Z', 'X'), ('Z', 'Y')], [('X', 'Y')], [('X', 'X')])
    """
    parts = re.split(r"independent of|uncorrelated with|⊥|\\perp", text)
    groups = [[*map(stem, _subjects(part))] for part in parts]
    if len(groups) == 2 and all(groups):
        return list(product(groups[0], groups[1]))
    names = [name for group in groups for name in group]
    return list(combinations(names, 2)) or [(names[0], names[0])]


def _is_a_name(subject: str) -> bool:
    is_word = re.fullmatch("[A-Z]?[a-z]{2,}", subject) and not subject.endswith(("hat", "bar"))
    return stem(subject).isidentifier() and (subject in LETTER_NAMES or not is_word)


def _state(subjects: list[str], kinds: set[str], moments: dict[str, str], assumed: Assumed) -> None:
    subjects = [re.sub(r"_\{?t\}?$", "_i", subject) for subject in subjects]  # every entry is meant
    assumed.mentioned += subjects
    for kind in sorted(kinds & _RESTRICTS.keys()):
        assumed.restrictions += [text.format(x) for text in _RESTRICTS[kind] for x in subjects]
    for kind in sorted(kinds & _STATES.keys()):
        assumed.relations += map(_STATES[kind][0].format, subjects)
        kinds = kinds - {kind} | {_STATES[kind][1]}
    if "identical" in kinds and "normal" not in kinds:
        kinds.add("distributed")
    if moments or "identical" in kinds:
        kinds.add("random")
    for kind in sorted(kinds - {"identical", "", "random" if "fixed" in kinds else ""}):
        assumed.declare(kind, subjects)
    first = re.sub(r"_\{?[ijkt]\}?$|\[[ijkt]\]$", "_1", subjects[0])
    for word, moment in (("mean", "E"), ("variance", "Var")):
        if value := moments.get(word, _SAME if "identical" in kinds else ""):
            value = f"{moment}({first})" if value == _SAME else value
            sides = (f"{moment}({subject})" for subject in subjects)
            assumed.relations += [f"{side} = {value}" for side in sides if side != value]


def _distribution(text: str) -> tuple[dict[str, str], str]:
    """Return a distribution's moments, and whether it is "normal" or otherwise "distributed"."""
    noise = r"i\.?i\.?d\.?|independent(ly)?|\\(mathcal|operatorname|left|right)|[{}](?=N|\()"
    found = re.fullmatch(r"\s*([A-Za-z]*)\s*[(\[](.*)[)\]]\s*", re.sub(noise, "", text))
    name, inside = found.groups() if found else ("?", "")
    parameters = [part.strip() for part in split_outside_brackets(inside, ",")]
    for names, formulas in DISTRIBUTIONS.items():
        if re.fullmatch(names, name, re.I) and len(parameters) == 1 + ("{1}" in "".join(formulas)):
            mean, variance = (formula.format(*parameters) for formula in formulas)
            kind = "normal" if "normal" in names else "distributed"
            return {"mean": mean, "variance": variance}, kind
    raise NotationError(f"Cannot read the law {text.strip():.40}. State its mean and variance.")


def _word(pattern: str) -> str:
    return rf"(?<![\w\\])(?:{pattern})(?![\w(])"
