"""Tell the lines that are taken on their writer's word: definitions, data and laws."""

from dataclasses import replace

from ..language import tree
from ..language.definitions import can_define, varied
from ..language.functions import MOMENTS
from ..language.lines import PLUS_OR_MINUS, Line
from ..language.substitution import substitute
from ..language.to_text import tidy, written
from ..language.tree import Node, Relation
from . import headings, solving, steps
from .document import Document, Sides

_SAID = ("definition", "assumption")  # the roles of “let”, “where”, “given” and the like


def is_free(document: Document, name: Node, meaning: Node) -> bool:
    """Tell whether the writer is at liberty to say what a name means."""
    declared = document.knowledge.chain.vocabulary
    if name.head in (declared.names if document.is_exercise else declared.definitions):
        return False
    taken = {*document.vocabulary.definitions, *(line.left.head for line in document.stated())}
    is_untaken = document.clause.role in _SAID or name.head not in taken
    return is_untaken and can_define(name, meaning, document.vocabulary)


def defines(document: Document, head: Node, sides: Sides) -> bool:
    """Take a line as a definition, or as a formula under a title, if it is one."""
    (_, title), (sign, text), *rest = sides
    body = document.parse(text)
    middle, *margin = PLUS_OR_MINUS.split(text)
    if margin and middle.strip() and not (rest or document.free(body)):  # 9.81 ± 0.02
        body = document.parse(middle.lstrip("("))
    name, meaning = headings.as_definition(head, body, document.vocabulary)
    known = document.vocabulary.reached(*document.knowledge.chain.given, *document.equations())
    if sign in ("==", "∝", "≈") and is_free(document, name, meaning):
        if _is_solved_for(document, name, body, sides):
            return False
        if not isinstance(body, tree.Tuple):
            _give_meaning(document, name, meaning)
    elif document.is_exercise or not headings.is_title(head, body, document.vocabulary, known):
        return False
    document.begin([document.parse(title), body], "definition", title)
    if len(rest) == 1 and _is_measurement(document, body, document.parse(rest[0][1])):
        measured = document.relation(body, "==", document.parse(rest[0][1]))
        document.note("given", Line("==", measured, written(measured)))
    else:
        steps.go_on(document, rest)
    return True


def _is_measurement(document: Document, formula: Node, value: Node) -> bool:
    """In slope = -Ea/R = -6250, nothing gives the names, and so the number was read off."""
    numbers = [x for x in value.walk() if isinstance(x, tree.Number)]
    is_reading = value.size == len(numbers) == 1 and len(numbers[0].digits) > 2
    unknown = document.free(formula) - document.free(*document.stated(), *document.equations())
    return (
        is_reading
        and bool(unknown)
        and not document.is_exercise
        and not formula.names & {*MOMENTS, "diff"}
    )


def _give_meaning(document: Document, name: Node, meaning: Node) -> None:
    knowledge, definitions = document.knowledge, document.vocabulary.definitions
    is_number = not document.free(meaning) and meaning.names.isdisjoint(definitions)
    if (
        isinstance(name, tree.Name)
        and is_number
        and not (document.is_exercise or name.name in definitions)
    ):
        # T = 2.01 is a point, at which a derivative in T may still be taken.
        knowledge.facts = [fact for fact in knowledge.facts if fact.children[0] != name]
        knowledge.facts.append(document.relation(name, "==", meaning))
    else:
        document.define(name, meaning)


def _is_solved_for(document: Document, name: Node, body: Node, sides: Sides) -> bool:
    """Tell whether the lines above have a say in a name's value, perhaps under a hat."""
    if document.clause.role in _SAID:
        return False
    slopes = [thread.lines[0] for thread in document.threads if document.is_slope(thread)]
    unknowns = document.free(*document.equations())
    is_unknown = {name.head, headings.estimated(name.head)} & (
        unknowns | varied(slopes, document.vocabulary)
    )
    is_tied = document.free(body) and name.head in document.free(*document.stated())
    if not (is_unknown or is_tied):
        return False
    if solving.equivalent(
        document, solving.as_equation(document, sides), solving.problems(document)
    ):
        return True
    # A number for one of several unknowns is a datum.
    left_over = unknowns - document.knowledge.values(document.equations()).keys()
    is_datum = (
        body.size == 1 and body != tree.ZERO and not document.free(body) and len(left_over) > 1
    )
    return not (document.brings_news(name, body) or (is_datum and not document.is_exercise))


def turn_round(document: Document, head: Node, body: Node) -> None:
    """Once T = 2π√(L/g) is solved for g, it is g that depends on T."""
    vocabulary, own = document.vocabulary, body.names & document.own_definitions()
    through = [name for name in own if head.head in vocabulary.reached(tree.Name(name))]
    if len(through) != 1 or vocabulary.definitions[through[0]].brackets or document.is_exercise:
        return
    others = {x: meaning for x, meaning in vocabulary.definitions.items() if x != through[0]}
    vocabulary = replace(vocabulary, definitions=others)
    if (
        isinstance(head, tree.Name)
        and head.name not in others
        and can_define(head, body, vocabulary)
    ):
        document.knowledge.vocabulary = vocabulary
        document.define(head, body)
        for thread in document.threads[:-1]:
            thread.title, thread.is_exact = "", False


def is_given(document: Document, head: Node, sign: str, body: Node) -> bool:
    """Tell whether a line that is not true by itself is plainly meant as an assumption."""
    vocabulary, knowledge, role = document.vocabulary, document.knowledge, document.clause.role
    known = (*vocabulary.moments, *knowledge.chain.given, *knowledge.facts, *document.equations())
    parts = [part for line in known for part in line.walk()]
    if moment := headings.moment_stated(head, vocabulary):
        is_new = all(headings.moment_stated(part, vocabulary) != moment for part in parts)
        if is_new and vocabulary.reached(body).isdisjoint(MOMENTS):
            return True
    if isinstance(head, tree.Derivative) and headings.is_vague(head.body.head, vocabulary):
        return head not in parts
    is_sign = sign in ("<", "<=", ">", ">=", "!=") and head.size == body.size == 1
    is_fact = role == "fact" and document.free(head) != document.free(body)
    return (
        role in _SAID
        or (is_sign and not document.equations())
        or (is_fact and document.brings_news(head, body))
    )


def take_as_given(document: Document, head: Node, sides: Sides) -> None:
    signs = tuple(sign for sign, _ in sides[1:])
    if signs[0] != "==":
        fact = Relation(tuple(document.parse(text) for _, text in sides), signs)
        document.note("given", Line("==", fact, tidy(document.clause.text)))
    else:
        document.begin([head, document.parse(sides[1][1])], "given", sides[0][1])
        thread = document.threads[-1]
        steps.go_on(document, sides[2:])
        fact = document.relation(head, "==", thread.last)
    document.knowledge.facts.append(fact)


def is_law(document: Document, head: Node, sign: str, body: Node) -> bool:
    """Tell 1/f = 1/u + 1/v from a false identity: each side has a name that the other lacks."""
    vocabulary, left, right = document.vocabulary, document.free(head), document.free(body)
    if (
        sign not in ("==", "≈")
        or isinstance(body, tree.Tuple)
        or not document.brings_news(head, body)
    ):
        return False
    if left - right and right - left:
        # But Var(X̄) = σ²/n is a result.
        return head.head not in MOMENTS or not vocabulary.reached(body).isdisjoint(MOMENTS)
    is_model = isinstance(head, tree.Name | tree.Entry) and right > left  # y_t = ρ y_{t-1} + ε_t
    is_conditional = isinstance(head, tree.Call) and head.name in vocabulary.symbols  # P(D | T)
    if not right and "." in written(body):  # a measurement
        return not any(isinstance(part, tree.Binder) for part in head.walk())
    return is_model or (is_conditional and len(head.children) == 2)


def at_earlier_times(document: Document, law: Relation) -> list[Node]:
    """A law for y_t, such as y_t = ρ y_{t-1} + ε_t, holds a step or two earlier too."""
    if not isinstance(law.left, tree.Entry) or law.left.indices != (tree.Name("t"),):
        return []
    times = (tree.Subtract(tree.Name("t"), lag) for lag in (tree.ONE, tree.TWO))
    return [substitute(law, {"t": time}, document.vocabulary) for time in times]
