"""Say what a word means, by the declared names: ``φ``, ``x_i``, ``S_{xx}``, ``nxbar``."""

import difflib
import re
import unicodedata
from contextlib import suppress
from functools import cached_property, lru_cache

from ..errors import NotationError, Undeclared
from ..functions import BARE, CONSTANTS, FUNCTIONS, MOMENTS, SYNONYMS, escaped, example, unescaped
from ..latex_names import ACCENT, latex_name
from ..vocabulary import Vocabulary
from .calls import SHORTHANDS
from .preprocessor import ACCENTS, GREEK, JOIN
from .source_map import Origin
from .tokenizer import SPLIT, Token, tokenize

LONGEST = 24  # letters in a word that may be a product, or another spelling of a name

FUNCTION_WORDS = {*FUNCTIONS, *SYNONYMS, *SHORTHANDS}
LOG_WITH_BASE = re.compile(r"log_(\d+|[abe])")  # log_p and log_L are a programmer's names
# These are found inside a longer word too, as in nlogn.
PREFIXES = ("log", "exp", "sqrt", "sin", "cos", "tan", "trace", "det")

_OPERATORS = {"sum": "∑", "Σ": "∑", "prod": "∏", "Π": "∏", "int": "∫"}
_OPERATORS |= {"argmax": "argmax", "argmin": "argmin"}
# Words that are never a product, with what to write instead.
HINTS = {
    "E": "An expectation takes brackets, as in E(X).",
    **dict.fromkeys(["C", "nCk", "nCr"], "A binomial coefficient is binomial(n, k)."),
    "for": "Write a sum as sum(x[i], i, 1, n).",
    "lim": "The checker has no limits.",
    "or": "Write x = 1 or x = 2 as (x - 1)*(x - 2) = 0.",
    **dict.fromkeys(["logit", "lg"], "Write it with log."),
    **dict.fromkeys(
        ["and", "but", "if", "let", "so", "the", "then", "since", "because", "where", "with"],
        "Put # before any words.",
    ),
}
_SAME_LETTER = {"lambda": "lam", "varepsilon": "eps", "epsilon": "eps", "varphi": "phi"}
LETTER_NAMES = {*GREEK.values(), *_SAME_LETTER, *_SAME_LETTER.values()}


def letters(word: str) -> list[str]:
    """Spell a word in ASCII, in the pieces between which it may be split.

    >>> letters("nβ̂")
    ['n', 'betahat']
    """
    pieces: list[str] = []
    joined = False
    for character in unicodedata.normalize("NFKD", word.replace("ℓ", JOIN.join("ell"))):
        suffix = ACCENTS.get(character, "prime" if character == "'" else "")
        if character != JOIN:
            spelt = suffix or GREEK.get(character, character)
            pieces += [pieces.pop() + spelt if pieces and (joined or suffix) else spelt]
        joined = character == JOIN
    return pieces


def in_ascii(word: str) -> str:
    return "".join(letters(word))


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    """Return what is common to the spellings of one name: betahat_1, beta_1_hat and beta1hat."""
    name = re.sub("|".join(_SAME_LETTER), lambda found: _SAME_LETTER[found[0]], name)
    accents = re.findall(f"(?<=.)(?:{ACCENT})", name)
    return re.sub(f"(?<=.)(?:{ACCENT})|_", "", name) + "".join(f" {a}" for a in sorted(accents))


def spelling(token: Token) -> str:
    """Return what is common to the ways of typing a token."""
    return _key(in_ascii(token.text)) if token.kind == "word" else token.text


@lru_cache(maxsize=256)
def _picture(latex: str) -> list[str]:
    with suppress(NotationError):
        first, *rest, _ = tokenize(re.sub(r"^\{(.*)\}$", r"\1", latex))
        if first.kind == "word" and (rest or first.text not in FUNCTION_WORDS):
            return list(map(spelling, [first, *rest]))
    return []


def _signs(*texts: str) -> list[Token]:
    return [Token("sign", text) for text in texts]


class Lexicon:
    """The meanings of words under one vocabulary. Declared names win over built-in ones."""

    def __init__(self, vocabulary: Vocabulary, parameters: tuple[str, ...]) -> None:
        self.vocabulary, self.parameters = vocabulary, parameters
        self.bound: list[str] = []  # the variables of the sums and integrals that are open

    def known(self, name: str) -> bool:
        vocabulary = self.vocabulary
        places = (vocabulary.symbols, vocabulary.definitions, self.parameters, self.bound)
        return any(name in place for place in places)

    def is_whole(self, name: str) -> bool:
        return name in self.bound or self.vocabulary.is_whole(name) or name in self.parameters

    def is_sequence(self, name: str) -> bool:
        return name not in self.bound and self.vocabulary.is_sequence(name)

    def is_function(self, name: str) -> bool:
        return name not in self.bound and self.vocabulary.is_function(name)

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in dict.fromkeys([*self.vocabulary.names, *self.parameters]):
            found.setdefault(_key(name), []).append(name)
        has_sigma = any(name.startswith("sigma") for name in self.vocabulary.names)
        for name in self.vocabulary.names:  # σ² stands for φ, and σ̂² for its estimate
            if name.startswith("phi") and not has_sigma:
                found.setdefault(_key(name.replace("phi", "sigma2")), [name])
        return found

    @property
    def pictures(self) -> list[tuple[str, list[str]]]:
        """The names that their author has spelt in LaTeX, with those tokens, the longest first."""
        spelt = [
            (x, _picture(latex)) for x, latex in self.vocabulary.latex.items() if self.known(x)
        ]
        return sorted((pair for pair in spelt if pair[1]), key=lambda pair: -len(pair[1]))

    def means_something(self, word: str) -> bool:
        return self.known(self.plain(word)) or bool(self._named(in_ascii(word)))

    @cached_property
    def _other_case(self) -> dict[str, str]:
        names = " ".join([*self.vocabulary.names, *self.parameters])
        declared = set(re.findall("[A-Za-z]{3,}", names))
        taken = {*declared, *FUNCTION_WORDS, *_OPERATORS, *LETTER_NAMES}
        uniform = (name for name in declared if name.isupper() or name.islower())
        return {name.swapcase(): name for name in uniform if name.swapcase() not in taken}

    def in_declared_case(self, word: str) -> str:
        """Read rss_0 as RSS_0. Names of one or two letters keep their case."""
        if word in self.bound:
            return word
        return re.sub("[A-Za-z]{3,}", lambda run: self._other_case.get(run[0], run[0]), word)

    def plain(self, word: str) -> str:
        """Return the name that a word is, as it stands. It need not be declared."""
        literal = escaped(unicodedata.normalize("NFKC", word))
        if self.known(literal) or not (spelt := in_ascii(word)).isascii():
            return literal
        return escaped(spelt)

    def exact(self, word: str, following: str) -> list[Token] | None:
        """Read a word that is a declared name or a built-in, before the sign ``following``."""
        if self.known(name := self.plain(word)):
            return [Token("name", name)]
        stem, bar, rest = word.partition("_")
        if stem in _OPERATORS and (bar or stem in "ΣΠ" or following not in ("(", "")):
            return [Token("sign", _OPERATORS[stem]), *([Token("word", bar + rest)] if bar else [])]
        if stem in (*MOMENTS, "𝔼") and rest.strip(JOIN) and following in ("(", "[", "{"):
            return [Token("function", SYNONYMS.get(stem, stem))]  # the θ of E_θ only names the law
        if word in BARE or (word in ("E", "𝔼", "Var") and following == "word"):
            return [Token("function", SYNONYMS.get(word, word))]
        return self._built_in(word if word in SYNONYMS else unescaped(name), following)

    def _built_in(self, word: str, following: str) -> list[Token] | None:
        name = SYNONYMS.get(word, word)
        if word in CONSTANTS or word == "infinity":
            return [Token("name", "oo" if word == "infinity" else word)]
        if word in FUNCTION_WORDS and (following in ("(", "[", "{") or name in PREFIXES):
            return [Token("function", name)]
        if following == "(" and word.lower() in (*BARE, "sum", "prod", "abs", "var", "cov"):
            return self._built_in(word.lower(), following)
        if (log := LOG_WITH_BASE.fullmatch(word)) and (log[1] not in "ab" or self.known(log[1])):
            return [Token("function", "log" if log[1] == "e" else word)]
        return None

    def read(
        self, word: str, following: str, origins: tuple[Origin, ...] = ()
    ) -> list[Token] | None:
        """Read a word as one thing or else as the shortest product, if it can be read at all."""
        if tokens := self.exact(word, following):
            return tokens
        pieces = letters(word)
        whole = "".join(pieces)
        if len(pieces) > LONGEST or len(whole) > 5 * LONGEST:
            return None
        if tokens := self._piece(whole, following):
            return tokens
        if whole.startswith("log_") and not LOG_WITH_BASE.match(whole):
            return None
        if whole in LETTER_NAMES or whole in FUNCTION_WORDS or whole in HINTS:
            return None
        places = _places(word, origins)
        # The best two readings of each tail, which is enough to notice a tie.
        tails: dict[int, list[list[list[Token]]]] = {len(pieces): [[]]}
        for start in reversed(range(len(pieces))):
            readings = [
                [[t._replace(origins=places[start:end]) for t in first], *rest]
                for end in range(start + 1, len(pieces) + 1)
                if tails[end] and (first := self._factor(pieces, start, end, following))
                for rest in tails[end]
            ]
            tails[start] = sorted(readings, key=len)[:2]
        if not tails[0]:
            return None
        best, *others = tails[0]
        if others and len(others[0]) == len(best):
            raise _either(word, best, others[0])
        return [t._replace(gap=SPLIT) if t is part[0] else t for part in best for t in part]

    def _factor(self, pieces: list[str], start: int, end: int, sign: str) -> list[Token] | None:
        piece, last = "".join(pieces[start:end]), end == len(pieces)
        if piece.isdigit():  # log2pi has a number in it, but x2 is more likely a name or a power
            after_function = "".join(pieces[:start]).endswith((*PREFIXES, "ln"))
            whole = last or not pieces[end].isdigit()
            return [Token("number", piece)] if after_function and whole else None
        if piece in ("Sigma", "Pi") and end == start + 1 and not self.known(piece):
            return _signs("∑" if piece == "Sigma" else "∏")
        if piece == "E" and not self.known("E_") and not last and pieces[end] in [*"UVWXYZ"]:
            return [Token("function", "E")]  # as in EX
        if piece in ("e", "E") and not self.known(escaped(piece)) and not (last and sign in "^(["):
            return None
        if start and piece.startswith("_") and pieces[start - 1] in ("Sigma", "Pi"):
            return [Token("word", piece)] if len(piece) == 2 else None
        return self._piece(piece, sign if last else "")

    def _piece(self, piece: str, following: str) -> list[Token] | None:
        if self.known(escaped(piece)):
            return [Token("name", escaped(piece))]
        if tokens := self._built_in(piece, following):
            return tokens
        if piece.endswith("_"):  # its subscript follows in brackets
            name = self._named(piece[:-1])
            return name and [*name, *_signs("_")] if following in ("{", "(") else None
        name, entry = self._named(piece), self._entry(piece)
        if name and entry:
            raise _either(piece, [name], [entry])
        return name or entry or self._customary(piece, following)

    def _named(self, piece: str) -> list[Token] | None:
        """Find the declared name of which this is another spelling."""
        if self.known(escaped(piece)):
            return [Token("name", escaped(piece))]
        if not piece or piece.startswith("_"):
            return None
        names = [
            name
            for name in self._by_key.get(_key(piece), [])
            if "_" not in piece or name not in LETTER_NAMES  # x_i is not the Greek letter xi
        ]
        if names[1:]:
            raise _either(piece, *([[Token("name", name)]] for name in names[:2]))
        return [Token("name", names[0])] if names else None

    def _entry(self, piece: str) -> list[Token] | None:
        """Read x_i, x1, xi and X_ij."""
        for cut in range(len(piece) - 1, max(0, len(piece) - 6), -1):
            stem, below = piece[:cut], piece[cut:].removeprefix("_")
            name = None if stem.endswith("_") else self._named(stem)
            if not (below and name and self.is_sequence(name[0].text)):
                continue
            matrix = (self.vocabulary.shape(name[0].text) or "11")[1] != "1"
            parts = list(below) if len(below) == 2 and (matrix or below.isalpha()) else [below]
            parts = [below] if self.is_whole(below) else parts
            places = [Token("number" if p.isdigit() else "name", escaped(p)) for p in parts]
            indices = (*self.bound, *self.vocabulary.indices)
            marked = piece[cut] == "_"  # xn is x times n, but x_n is the last entry
            if all(
                re.fullmatch("[0-9]+", p.text)
                or (self.is_whole(p.text) if marked else p.text in indices)
                for p in places
            ):
                inside = [places[0], *(_signs(",") + places[1:] if places[1:] else [])]
                return [*name, *_signs("["), *inside, *_signs("]")]
        return None

    def _customary(self, piece: str, following: str) -> list[Token] | None:
        """Read what textbooks use without defining it: e, I, x̄ and a prime for a transpose."""
        if piece == "e" or (piece == "E" and following == "^" and not self.vocabulary.random):
            return [Token("euler", "e")]
        if self.vocabulary.shapes and (found := re.fullmatch(r"I(?:_?(\w+))?", piece)):
            size = found[1] or ""
            if not size or self.vocabulary.is_whole(size) or re.fullmatch("[0-9]+", size):
                return [Token("identity", size)]
        if piece.endswith("prime") and (before := self._piece(piece[:-5], "")):
            return [*before, *_signs("'")]
        if piece == "sigma" and following != "^" and (root := self.root(piece)):
            return root
        piece = piece.removesuffix("_n")  # the mean of n entries is the mean
        name = self._named(piece[:-3].removesuffix("_")) if piece.endswith("bar") else None
        if name and self.is_sequence(name[0].text):
            return [Token("function", "mean"), *_signs("("), *name, *_signs(")")]
        return None

    def square(self, word: str) -> list[Token] | None:
        """Read the σ of σ², where it is sigma2 that has been declared."""
        tokens = self.read(word + JOIN + "2", "")
        name = tokens[-1].text if tokens else ""
        picture = latex_name(name, self.vocabulary.latex)
        is_customary = name in ("s2", "r2", "R2") or name.startswith("phi")
        return tokens if is_customary or re.search(r"\^\{?2", picture) else None

    def root(self, word: str) -> list[Token] | None:
        """Read σ as √φ, and σ̂ as √φ̂, where σ² stands for φ."""
        tokens = self.square(word) if "sigma" in in_ascii(word) else None
        if not (tokens and tokens[-1].text.startswith("phi")):
            return None
        *factors, last = tokens
        return [*factors, Token("function", "sqrt", last.gap), *_signs("("), last, *_signs(")")]

    def refusal(self, word: str, following: str) -> NotationError:
        """Say why a word cannot be read, and what would mend it."""
        name = unescaped(self.plain(word))
        function = SYNONYMS.get(name, name)
        if function in FUNCTIONS and name not in ("E", *LETTER_NAMES):
            return NotationError(f"{name} is a function. Write it like {example(function)}.")
        if name.startswith("_") and not name.startswith("__"):
            return NotationError("Only a name takes a subscript. Give the part a name first.")
        if name.startswith("log_"):
            return NotationError("Write a log to another base as log(x)/log(b).")
        remedy = "Say what it stands for, or declare it."
        if following == "(":
            remedy = f"If it is a function, give its formula first: {name}(x) = …."
        return Undeclared(name[:40], self._hint(name), remedy)

    def _hint(self, name: str) -> str:
        if (found := re.fullmatch(r"(\D+)(\d+)", name)) and self.known(found[1]):
            return f"Did you mean {found[1]}^{found[2]} or {found[2]}*{found[1]}?"
        if name in HINTS:
            return HINTS[name]
        names = [*map(unescaped, self.vocabulary.names), *CONSTANTS, *FUNCTIONS]
        close = [other for other in names if _key(other).lower() == _key(name).lower()]
        if not close and name[1:] and name not in LETTER_NAMES:  # a letter is no misspelling
            close = difflib.get_close_matches(name[:40], names, 1, 0.65)
        return f"Did you mean {close[0]}?" if close else ""


def _places(word: str, origins: tuple[Origin, ...]) -> tuple[Origin, ...]:
    """Say where each of a word's `letters` was typed."""
    places: dict[int, Origin] = {}
    for count, (start, end) in enumerate(origins, 1):
        piece = len(letters(word[:count]))
        places[piece] = places.get(piece, (start, end))[0], end
    return tuple(place for piece, place in places.items() if piece)


def _either(word: str, first: list[list[Token]], second: list[list[Token]]) -> NotationError:
    one, other = (
        "*".join("".join(unescaped(token.text) for token in part) for part in reading)
        for reading in (first, second)
    )
    return NotationError(f"Does {word.replace(JOIN, '')} mean {one} or {other}? Write one of them.")
