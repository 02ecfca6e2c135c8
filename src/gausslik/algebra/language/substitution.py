"""Put trees in the place of names, and open definitions to do so."""

from dataclasses import replace

from . import tree
from .tree import Node, variable_name
from .vocabulary import Vocabulary

Values = dict[str, Node]  # what stands in the place of each name


def substitute(node: Node, values: Values, vocabulary: Vocabulary) -> Node:
    """Return a tree with the values in it. Where they cannot go in, it is at(tree, name=value)."""
    reached = vocabulary.reached(node)
    live = {x: value for x, value in values.items() if x in reached and value != tree.Name(x)}
    if not live:
        return node
    match node:
        case tree.Name(name) if name in live:
            return live[name]
        case tree.Binder(body, variable, low, high):
            index, inner = bound(variable.name, live, vocabulary)
            limits = (substitute(limit, live, vocabulary) for limit in (low, high))
            return type(node)(substitute(body, inner, vocabulary), tree.Name(index), *limits)
        case tree.Substitution(body):
            return substitute(body, placed(node, live, vocabulary), vocabulary)
        case tree.Derivative():
            return _at(node, live)
    if node.head not in live and (definition := vocabulary.definitions.get(node.head)):
        own = () if isinstance(node, tree.Name) else definition.parameters
        if vocabulary.reached(definition.body).difference(own) & live.keys():
            if isinstance(node, tree.Entry) != (definition.brackets == "[]"):
                return _at(node, live)  # an entry of a defined vector, or a whole sequence
            return substitute(definition.body, arguments(node, live, vocabulary), vocabulary)
    if isinstance(node, tree.Entry | tree.Call) and node.name in live:
        if not isinstance(other := live[node.name], tree.Name):
            return _at(node, live)
        node = replace(node, name=other.name)
    return node.mapped(lambda child: substitute(child, live, vocabulary))


def arguments(use: Node, values: Values, vocabulary: Vocabulary) -> Values:
    """Return the values with which to read the body of the definition that a node uses."""
    parameters = vocabulary.definitions[use.head].parameters
    given = (substitute(child, values, vocabulary) for child in use.children)
    return values | dict(zip(parameters, given, strict=False))


def placed(node: tree.Substitution, values: Values, vocabulary: Vocabulary) -> Values:
    """Return the values with which to read the body of at(...)."""
    inner = dict(values)
    for place in node.places:
        value = substitute(place.right, values, vocabulary)
        squared = isinstance(place.left, tree.Power)  # at(f, sigma**2 = v)
        inner[variable_name(place.left)] = tree.call("sqrt", value) if squared else value
    return inner


def bound(index: str, values: Values, vocabulary: Vocabulary) -> tuple[str, Values]:
    """Rename a sum's index if it would capture a name in something that is put in its body."""
    name, taken = index, vocabulary.reached(*(v for x, v in values.items() if x != index))
    while name in taken:
        name += "prime"
    return name, values | {index: tree.Name(name)}


def _at(node: Node, values: Values) -> Node:
    places = (tree.relation(tree.Name(name), "==", value) for name, value in values.items())
    return tree.Substitution(node, tuple(places))
