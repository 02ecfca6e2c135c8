"""Guess which names the words of some lines hold: ``2ab`` has two, and ``rate`` one."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise, permutations

from ..errors import NotationError
from ..functions import BARE, CONSTANTS
from ..parsing.lexicon import FUNCTION_WORDS, HINTS, LETTER_NAMES, LOG_WITH_BASE, PREFIXES, in_ascii
from ..parsing.preprocessor import GREEK, JOIN
from ..parsing.tokenizer import Token, tokenize

_KNOWN = sorted({*GREEK.values(), "eps", "lam", "SD", "SE", *PREFIXES, "ln"}, key=len, reverse=True)
_CHANGE = rf"[dD]elta(?:{'|'.join(GREEK.values())}|(?!hat|bar)[A-Za-z])"  # as in ΔG
_NAME = re.compile(
    rf"({_CHANGE}|{'|'.join(_KNOWN)}|[A-Z]{{3,}}|[^\W\d_])"
    r"((?:_?(?:hat|bar|tilde|star))?)(_?\d+(?:_(?![ijkt]+\b)[^\W_]+)?|_[^\W_]+)?"
)
_ENDS_IN_FUNCTION = re.compile(rf"(^[fgh]|(?<![A-Z]{{2}})E|[ΣΠ_]|Var|Cov|ln|{'|'.join(PREFIXES)})$")
_ACROSS_FUNCTION = re.compile(rf"[a-z]{{0,2}}((ln|{'|'.join(PREFIXES)})\d*[a-z]{{1,2}}){{1,3}}")
_OPERATOR = re.compile(r"(sum|prod|int|argmax|argmin)(_.*)?")
_CALCULUS = re.compile(r"∫|\bd\w* (\^ . )?(\w+ )?(/|} {) d|\bd \(.*\) / d")
_BUILT_IN = {*FUNCTION_WORDS, *HINTS} - LETTER_NAMES - {"S"} | {"Gamma", "Γ"}
_NO_NAMES = (*"nijk", "integral", "sum", "prod", "max", "min", "at")


def guess_names(lines: Sequence[str], heads: Sequence[str] = ()) -> dict[str, list[str]]:
    """Sort the words of some lines into numbers, sequences and functions.

    ``heads`` are the left sides among the lines, which tend to be names.

    >>> guess_names(["2ab + x_i - f(rate)"])
    {'real': ['a', 'b', 'rate'], 'sequences': ['x'], 'functions': ['f']}
    """
    read, read_heads = list(map(_tokens, lines)), list(map(_tokens, heads))
    whole, functions = _whole_words(read, read_heads), _functions(read, read_heads)
    has_sums = any(re.search("sum|[Σ∑Π∏]|bar", line) for line in lines)  # then xi is x_i
    kinds = {in_ascii(word): "functions" for word in sorted(functions)}
    factors = _factors(read, read_heads)
    for tokens in read:
        calculus = _CALCULUS.search(" ".join(token.text for token in tokens))
        for place, (token, after) in enumerate(pairwise(tokens)):
            if token.kind != "word" or token.text.rstrip("'") in functions:
                continue
            word = token.text.removeprefix("d") if calculus else token.text
            if has_sums:
                word = re.sub(r"([xyXYwue])i(?=[xyXYwue]i|$)", r"\1_i", word)
            is_factor = after.text == "[" and not _holds_indices(tokens[place + 2 :])
            is_factor |= token.text in factors
            sign = "{" if is_factor else after.text
            found = [(in_ascii(word), "real")] if in_ascii(word) in whole else _names(word, sign)
            for name, kind in found:
                if kinds.get(name, "real") == "real":
                    kinds[name] = kind
    return {
        kind: [name for name in kinds if kinds[name] == kind and name not in _NO_NAMES]
        for kind in ("real", "sequences", "functions")
    }


def _holds_indices(tokens: Sequence[Token]) -> bool:
    """Tell the brackets of x[i - 1] from those of β[1 - r]."""
    inside = "".join(token.text for token in tokens).partition("]")[0]
    return bool(re.fullmatch(r"[ijktnmsN\d,+*-]+|[a-z]", inside))


def _tokens(line: str) -> Sequence[Token]:
    with suppress(NotationError):  # it may be a title, which need not be read
        return tokenize(line)
    return ()


def _is_built_in(word: str) -> bool:
    is_log = bool(LOG_WITH_BASE.fullmatch(in_ascii(word)))
    return is_log or word in _BUILT_IN or (len(word) > 1 and word.lower() in _BUILT_IN)


def _whole_words(lines: Sequence[Sequence[Token]], heads: Sequence[Sequence[Token]]) -> set[str]:
    """Find Km, Sxy and a left side such as KL: words with a letter that stands nowhere else."""
    tokens = [token for line in lines for token in line]
    words = {in_ascii(token.text) for token in tokens if token.kind == "word"}
    parts = {
        word: dict(_names(word, "")) for word in words if len(word) == 1 or not _is_built_in(word)
    }
    likely = {in_ascii(head[0].text) for head in heads if len(head) == 2}
    likely -= _cancelled(likely)
    likely |= {word for word in parts if re.fullmatch("(S|[A-Z]{3,})[a-z]{1,2}", word)}
    if any(token.text == "*" for token in tokens):  # its writer marks products
        likely |= {token.text for token in tokens if re.fullmatch("[a-z]{5,}", token.text)}
    candidates = {
        word
        for word, found in parts.items()
        if [*found.values()] == ["real"] * max(len(found), 2)
        and (word in likely or re.fullmatch("[A-Z][a-z]{1,2}", word))
    }
    elsewhere = set[str]().union(*(parts[word] for word in parts.keys() - candidates))
    return {
        word
        for word in candidates
        if (parts[word].keys() - elsewhere if word in likely else elsewhere.isdisjoint(parts[word]))
    }


def _cancelled(heads: set[str]) -> set[str]:
    """Find left sides such as mgh and gh, of which one is the other with a factor cancelled."""
    products = [x for x in heads if re.fullmatch("[a-df-z]{2,3}", x)]  # mse and se are words
    return {x for pair in permutations(products, 2) if {*pair[0]} < {*pair[1]} for x in pair}


def _functions(lines: Sequence[Sequence[Token]], heads: Sequence[Sequence[Token]]) -> set[str]:
    """Find the L of L(θ), if it is a left side or never stands as a factor."""
    factors = {a.text for line in lines for a, b in pairwise(line) if b.text != "("} | {"n", "d"}
    found = {word for line in lines for word in _applied(line)} - factors
    found |= set(filter(None, map(_heading, heads)))
    found = {x for x in found if not (_is_built_in(x) or _ENDS_IN_FUNCTION.search(x))}
    # V(t) and C(q) are no variance and no binomial coefficient.
    found |= {
        x[0].text for x in heads if re.fullmatch(r"[VC]\([hqrt]\)", "".join(t.text for t in x))
    }
    varies = any(a.text == "dE" or a.text + b.text == "∂E" for x in lines for a, b in pairwise(x))
    return found | ({"E"} if varies and "E" in map(_heading, heads) else set())


def _factors(lines: Sequence[Sequence[Token]], heads: Sequence[Sequence[Token]]) -> set[str]:
    """Find the g of g(a + b) in working that also has a bare g, and never g(x) or g = …."""
    words = (a.text for line in lines for a, b in pairwise(line) if b.text != "(")
    plain = [word for word in words if word.isalpha() and word[0] != "d"]  # not the df of df/dx
    bare = {name for word in plain for name, _ in _names(word, "")}
    text = " ".join(token.text for line in lines for token in line)
    applied = re.findall(r"(\w)'* \( [^-+()]* \)", text)
    return bare & {*"fgh"} - {*applied, *(head[0].text for head in heads if len(head) == 2)}


def _heading(tokens: Sequence[Token]) -> str:
    """Return the L of a left side that is L(μ, σ²; x) or -log L(θ)."""
    texts = " ".join(token.text for token in tokens)
    found = re.fullmatch(r"(?:- )?(?:log |ln )?([^\s()]+?)'* \( [^-+*/()<>=]+ \) ", texts)
    return found[1] if found and found[1].isidentifier() and not _OPERATOR.match(found[1]) else ""


def _applied(tokens: Sequence[Token]) -> list[str]:
    return [
        word.text.rstrip("'")
        for word, opener, inside, after in zip(*(tokens[k:] for k in range(4)), strict=False)
        if (word.kind, opener.text, opener.gap, inside.kind) == ("word", "(", "", "word")
        and after.text in (")", ",")
    ]


def _names(typed_word: str, following: str) -> list[tuple[str, str]]:
    if len(factors := re.split(f"[ΣΠ](?:_{JOIN}?[ijk])?", typed_word)) > 1:
        return [found for factor in factors if factor for found in _names(factor, following)]
    word = in_ascii(typed_word)
    if (word[1:] and word in HINTS) or word in BARE - {"tr"}:
        return []
    if re.fullmatch("E[XYZ]", word):
        return [(word[1], "real")]
    if word in ("log_a", "log_b"):
        return [(word[-1], "real")]
    called_here = following in ("(", "[", "{")
    word = word.lower() if word[1:] and word.lower() in (*BARE, "sum") and called_here else word
    built_in = called_here and word in FUNCTION_WORDS - {"beta", "zeta"}  # β(1 - p) is a product
    if built_in or word in CONSTANTS or word.startswith(("_", "log_")):
        return []
    if _OPERATOR.fullmatch(word) or (called_here and re.match("(E|Var|Cov)_.", word)):
        return []
    word = re.sub(r"(_?\d+)_?(hat|bar|tilde)", r"\2\1", word)
    if JOIN not in typed_word:  # x_iy_i
        word = re.sub(r"_([ijk])(?=[^\W\d_]+_)", r"_\1 ", word)
    parts = _NAME.findall(word)
    spelt = "".join(stem for stem, _, _ in parts)
    lone = [stem for stem, _, _ in parts if len(stem) == 1]
    # No product has a letter twice, unless a function stands between, as in xlnx.
    is_twice = len(set(lone)) < len(lone) and not _ACROSS_FUNCTION.fullmatch(word)
    if typed_word.isascii() and " " not in word and (lone[3:] or is_twice):
        return [] if called_here else [(word, "real")] * bool(spelt)  # a word, such as rate
    found = []
    for place, (stem, accent, below) in enumerate(parts, 1):
        sign = following if place == len(parts) else ""
        if stem in (*PREFIXES, "ln", "pi") or stem + below + sign in ("e^", "E(", "E[", "E{"):
            continue
        has_index = (sign == "[" and not below) or (word[-1] == "_" and place == len(parts))
        if has_index or re.fullmatch("_[ijk]{1,2}", below):
            found.append((stem + accent, "sequences"))
        else:
            function = sign == "(" and stem in "fgh" and len(parts) == 1
            found.append((stem + accent + below, "functions" if function else "real"))
    return found
