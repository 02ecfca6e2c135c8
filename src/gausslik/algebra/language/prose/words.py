"""Tell the English words in a line from its names, and cut the line where they meet."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..functions import BARE
from ..parsing.lexicon import FUNCTION_WORDS, LETTER_NAMES

# The words that say what the next formula is. With none of them, it goes on from those above.
ROLES = {
    "definition": "let define defining denote where write writing put call with",
    "assumption": "assume assuming suppose given if for when provided take choose pick",
    "premise": "set setting solve equate equating require foc",
    "fact": "since because as using use note recall but know substitute substituting",
    "": "so then hence thus therefore gives giving get yields becomes leaves leaving obtain",
}
ROLE_OF = {word: role for role, words in ROLES.items() for word in words.split()}
EVENT = "Prob_"  # begins the name of an event's probability, which has no formula
OPERATION = r"[-+*/^=<>≤≥≠−·×∝≈]"

_SHORT_WORDS = (
    "and are the all any can has its now not one our out say see two was why add via wrt per "
    "is it in of on or to we an be do no up at by i.e e.g w.r.t"
)
_PLAIN_WORDS = {*ROLE_OF, *_SHORT_WORDS.split()}
_ALSO_PRODUCTS = ("at", "an", "be", "as", "it", "in", "on", "no", "by")  # as in at + b
_NEVER_WORDS = {*LETTER_NAMES, *BARE, "sum", "prod", "binomial", "const", "constant"}
# Functions with their arguments run on, as in sinx, xlnx and costheta.
_APPLIED = re.compile(
    r"(?!(cost|sine|sing|sink|tank|logs|secs|using)$)"
    r"([a-z]?((arc)?(sin|cos|tan|sec|csc|cot)h?|ln|log|exp|sqrt)"
    rf"([a-z]|{'|'.join(sorted(LETTER_NAMES))})){{1,4}}"
)
_ADJECTIVES = "adj|adjusted|new|old|corrected|pooled|reduced|relative|weighted|robust|total"
_PHRASE = re.compile(r"(?:^|(?<=[:,] ))[A-Za-z]{3,}(?:[ -][A-Za-z]{2,}){1,3}(?= *[=≈])")
# A last bracket that can be no factor: (2 df), (demand = supply).
_NOTE = re.compile(r"(?<=[\w)%]) +\((\d+ d\.?o?\.?f\.?|[a-z]{2,} ?= ?(?:\d+|[a-z]{3,}))\)$")
_CHOOSE = re.compile(r"(?<![\w.])([4-9]|[1-9]\d+)C(\d+)\b")  # as a calculator writes it
_SPECIES = re.compile(r"\[(?:\\\w+\{)?([A-Z][\w{}]*?)\}?\^?\{?(\d?[-+−⁺⁻])?\}*\]")
_EVENT = re.compile(
    r"(?<![A-Za-z])Pr?\(((?:[A-Za-z |∩∪¬]|\\(?:cap|cup|mid|text\{[^{}]*\})|\^c"
    r"|(?<=[(| ])[-+−](?= ?[|)]))+)\)"
)
_EVENT_SIGNS = {r"∩|\\cap": "and", r"∪|\\cup": "or", r"¬|\^c": "not", r"\||\\mid": "given"}
_EVENT_SIGNS |= {r"\+": "plus", "[-−]": "minus"}


class Run(NamedTuple):
    """Some words, among which a colon counts as one, and the formula after them."""

    words: tuple[str, ...] = ()
    formula: str = ""


def runs_of(text: str, names: Collection[str]) -> list[Run]:
    """Cut a line into its runs. ``names`` are no words, whatever they look like.

    >>> runs_of("Now let y = 2x", ())
    [Run(words=('now', 'let'), formula='y = 2x')]
    """
    runs = [Run()]
    for token in re.finditer(r"\S+", text):
        words, formula = runs[-1]
        before, after = text[: token.start()], text[token.end() :]
        ends = token[0].endswith(":") or (words and re.search(r"\w\.$", token[0]))
        if token[0] == ":" or _is_word(token[0], before, after, names, bool(words and not formula)):
            new = tuple(re.findall(r"[a-z]+|:$", token[0].lower()))
            runs[-1:] = [runs[-1], Run(new)] if formula else [Run(words + new)]
        elif ends and after.strip():
            runs[-1:] = [Run(words, f"{formula} {token[0][:-1]}"), Run((":",))]
        else:
            runs[-1] = Run(words, f"{formula} {token[0]}")
    return [Run(words, formula.strip().rstrip(",.:").strip()) for words, formula in runs]


def _is_word(token: str, before: str, after: str, names: Collection[str], among: bool) -> bool:
    """``before`` and ``after`` are the rest of the line. The token may stand ``among`` words."""
    word = token.rstrip(",.:;!?").lstrip("(")
    if word in names or not re.fullmatch(r"[A-Za-z][a-z'’.-]*[a-z]|[A-Z]+", word):
        return False
    if word.lower() in _PLAIN_WORDS:
        if not before.strip() and after.lstrip().startswith("="):  # out = W x, but not: so = W x
            return word.lower() in {*ROLE_OF, "and", "or", "now", "is", "i.e"}
        is_operand = word.lower() in _ALSO_PRODUCTS and re.match(rf"\s*{OPERATION}", after)
        return not (is_operand or re.search(rf"{OPERATION}\s*$", before))
    is_called = word in FUNCTION_WORDS and after.lstrip().startswith("(")
    if len(word) < 4 or is_called or _is_name(word):
        return False
    following = re.match(r" ([a-z]{2,})(?: |$)", after)
    has_company = among or bool(
        following and not _is_name(following[1]) and following[1] not in names
    )
    return has_company or not before.strip() or before.endswith(("  ", ", ", ": "))


def _is_name(word: str) -> bool:
    has_accent = word.endswith(("hat", "bar", "tilde", "star")) and word not in ("that", "what")
    return has_accent or word in _NEVER_WORDS or bool(_APPLIED.fullmatch(word))


def _are_words(text: str) -> bool:
    first, second, *_ = [*text.lower().strip(" (),.").split(), "", ""]
    if first in _PLAIN_WORDS:
        return True
    if first in BARE:  # as in “log of a product” and “log rules”
        is_plain = second in _PLAIN_WORDS and second not in _ALSO_PRODUCTS
        return is_plain or (first == "log" and second[3:].isalpha() and not _is_name(second))
    if not re.fullmatch(r"[a-z'-]{4,}", first) or _is_name(first):
        return False
    return len(first) > 7 or bool(re.fullmatch(r"[a-z'-]{2,}", second) and not _is_name(second))


def unwrapped(text: str) -> str:
    r"""Free the words in \text{...}, and those in brackets at the end, such as (by linearity)."""

    def freed(found: re.Match[str]) -> str:
        return f"  {found[1]}  " if _are_words(found[1]) else found[0]

    text = re.sub(r"\\(?:text\w*|mbox)\{([^{}]*)\}", freed, text)
    text = re.sub(r"\\q?quad|\$|`", "  ", text).strip()
    text = re.sub(r"^\(?(?:[a-f]|i{1,3})\) +(?![-+*/^=<>])", "", text)  # as in “(b) z = …”
    for word, sign in (("integral", "∫"), ("sum", "∑")):
        text = re.sub(rf"\b{word} from (\S+) to (\S+) of ", rf"{sign}_{{\1}}^{{\2}} ", text)
    text = re.sub(r"\] from (\S+) to (\S+)", r"]_{\1}^{\2}", text)
    for found in re.finditer(r"(?:^|\s)(?=[(\[]\s*(.*)[)\]]\.?$)", text):
        if _are_words(found[1]):
            is_a_law = found[1].split()[0] in BARE  # in words, so its sign starts no formula
            return text[: found.start()] + ("" if is_a_law else f" : {found[1]}")
    note = _NOTE.search(text)
    if note and not any(map(_is_name, note[1].split())):
        return text[: note.start()]
    return re.sub(r"(?<=[\w)]) {3,}\([a-z]{3,} [^()]*\)$", "", text)  # a reason in the margin


def with_labels_named(lines: Sequence[str]) -> list[str]:
    """Make a name of a concentration, a half-life, and an event that is given in words or signs.

    5C2 is a binomial coefficient.

    >>> with_labels_named(["[H+]/[HA] = P(no sixes|+) t_{1/2}"])
    [' c_H / c_HA  =  Prob_nosixesgivenplus  t_half']
    """
    texts = [re.sub(r"(?<=[tT])(_\{1/2\}|_\(1/2\)|_?½|_1/2|₁/₂)", "_half", line) for line in lines]
    if any(found[2] for text in texts for found in _SPECIES.finditer(text)):  # it has an ion
        texts = [
            _SPECIES.sub(lambda x: f" c_{re.sub(r'[^A-Za-z0-9]', '', x[1])} ", text)
            for text in texts
        ]
    counted = [_CHOOSE.sub(r"binomial(\1, \2)", text) for text in texts]
    if not re.search(r"C\d", " ".join(counted)):  # or else C2 is a constant, as in C1 + 3C2
        texts = counted
    return [_EVENT.sub(_named_event, text) for text in texts]


def _named_event(found: re.Match[str]) -> str:
    event = re.sub(r"\\text\{([^{}]*)\}", r"\1", found[1])
    if re.search(r"(?<![\w^])[a-z]\b", event):  # P(y | x) is a function of y and x
        return found[0]
    for sign, word in _EVENT_SIGNS.items():
        event = re.sub(sign, f" {word} ", event)
    is_function = re.fullmatch(" *([QTVXYZ]|[a-z]+) *", found[1])  # as pressure is of volume
    return found[0] if is_function else f" {EVENT}{''.join(event.split())} "


def with_phrases_joined(lines: Sequence[str]) -> list[str]:
    """Make one name of the words in “relative error = …” and “adjusted R^2 = …”."""
    qualified = rf"(?i)\b({_ADJECTIVES})\.? ([A-Z]\w*)(?=\S{{0,4}} *[=≈])"
    texts = [re.sub(qualified, r"\2_\1", line) for line in lines]
    texts = [re.sub(r"(?i)^log-(?=[a-z]{4,} *=)", "log ", text) for text in texts]  # log-odds = …
    square = r"(?:χ|\\?chi)(?:²|\^2|\^\{2\})"
    if any(re.match(rf"{square}\(\\?\w+(, ?\\?\w+)*\) *&?=", text) for text in texts):  # χ²(m) = …
        texts = [re.sub(square, " chi2", text).strip() for text in texts]
    texts = [re.sub(r"(?<=[^\W\d])\*(?= *=)", "^*", text) for text in texts]  # P* = …
    for phrase in [found for text in texts for found in _PHRASE.findall(text)]:
        words = re.split("[ -]", phrase)
        while words and words[0].lower() in _PLAIN_WORDS:
            words.pop(0)
        if words[1:] and words[-1][2:].islower() and not any(map(_is_name, words)):
            texts = [re.sub("[ -]".join(words), "_".join(words), text) for text in texts]
    return texts
