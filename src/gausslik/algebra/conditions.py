"""What a line needs in order to have a value, read from the line as it is written."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from .evaluating import constant
from .evaluating.scenes import Scene
from .language.syntax import RELATIONS, called, items
from .language.typeset import typeset
from .language.vocabulary import Vocabulary

Scope = dict[str, ast.expr]  # what stands in the place of a parameter
Range = tuple[str, ast.expr, ast.expr]  # an index, and its first and last values

ZERO, ONE = ast.Constant("0"), ast.Constant("1")
_KINK = "a kink"


@dataclass(frozen=True)
class Need:
    """A relation that must hold throughout some ranges."""

    tree: ast.Compare
    ranges: tuple[Range, ...] = ()
    unless: tuple[ast.Compare, ...] = ()  # together, these would do instead
    necessary: bool = True  # false if the line may have a value without it
    source: str = ""  # the part that needs it, where other parts may do without it


def compare(left: ast.expr, relation: str, right: ast.expr = ZERO) -> ast.Compare:
    [operator] = (kind for kind, sign in RELATIONS.items() if sign == relation)
    return ast.Compare(left, [operator()], [right])


class Needs:
    """Reads the conditions of lines. A definition that it has read once gives none again."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.names, self.scene = vocabulary, Scene(vocabulary)
        self._read: set[Any] = set()
        self._varying: frozenset[str] = frozenset()  # the names that a derivative is taken by

    def latex(self, condition: Need) -> str:
        text = typeset(condition.tree, self.names)
        for index, first, last in condition.ranges:
            if index in self.scene.free(condition.tree) and not self.is_usual((index, first, last)):
                name, low, high = (typeset(x, self.names) for x in (ast.Name(index), first, last))
                text += rf" \ ({low} \le {name} \le {high})"
        return text

    def is_usual(self, span: Range) -> bool:
        """Tell whether an index runs over just the values that it was declared with."""
        index, *ends = span
        usual = [ONE, self.names.lasts.get(index, ZERO)]
        return index in self.names.indices and [*map(ast.unparse, ends)] == [
            *map(ast.unparse, usual)
        ]

    def is_plain(self, condition: Need) -> bool:
        """Tell whether the tree alone, as an assumption, says what the condition says."""
        return all(map(self.is_usual, condition.ranges))

    def is_endless(self, limit: ast.expr) -> bool:
        return not self.scene.free(limit).isdisjoint({"oo", "inf"})

    def is_everywhere(self, condition: Need) -> bool:
        """Tell whether a line that has a value surely meets the condition, for every index."""
        indices = self.scene.free(condition.tree) & self.names.indices.keys()
        bound = {index for index, _, _ in condition.ranges}
        return condition.necessary and self.is_plain(condition) and indices <= bound

    def of(self, line: ast.expr) -> dict[Any, Need]:
        """Return a line's conditions, each under a key that is the same for the same condition."""
        found = {}
        for condition in self._walk(line, {}):
            sides, names = (
                (condition.tree.left, *condition.tree.comparators),
                self.scene.free(condition.tree),
            )
            if any(self._constant(side) is None for side in sides):
                ranges = (r for r in condition.ranges if r[0] in names or not self.is_usual(r))
                limits = ((index, *map(ast.unparse, ends)) for index, *ends in ranges)
                found[ast.unparse(condition.tree), condition.source, *limits] = condition
        return found

    def _walk(self, node: ast.expr, scope: Scope) -> Iterator[Need]:
        name, args = called(node), getattr(node, "args", [])
        if name in ("sum", "prod", "integral"):
            yield from self._over(name, args, scope)
            return
        if name == "diff":
            outer = self._varying
            self._varying = outer.union(*(self.scene.free(self.put(by, scope)) for by in args[1:]))
            self._varying = self._varying.difference(self.names.indices)
            for condition in self._walk(args[0], scope):
                kink = condition.source == _KINK
                yield (
                    replace(condition, source=ast.unparse(self.put(node, scope)))
                    if kink
                    else condition
                )
            self._varying = outer
            return
        if name == "at":
            for place in args[1:]:
                yield from self._walk(place.comparators[0], scope)
            yield from self._walk(args[0], self._placed(args[1:], scope))
            return
        for child in ast.iter_child_nodes(node):
            head = isinstance(node, ast.Call | ast.Subscript) and isinstance(child, ast.Name)
            if isinstance(child, ast.expr) and not (head and child.id == _head(node)):  # type: ignore[attr-defined]
                yield from self._walk(child, scope)
        if opened := self._opened(node, scope):
            body, inner = opened
            key = (
                body,
                self._varying,
                *((n, ast.unparse(inner[n])) for n in sorted(self.scene.free(body) & inner.keys())),
            )
            if key not in self._read:
                self._read.add(key)
                yield from self._walk(body, inner)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
            yield from self._nonzero(self.put(node.right, scope))
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
            yield from self._power(self.put(node.left, scope), self.put(node.right, scope))
        elif name in ("log", "sqrt", "Gamma", "factorial"):
            relation = ">" if name in ("log", "Gamma") else ">="
            yield Need(
                compare(self.put(args[0], scope), relation), necessary=name in ("log", "sqrt")
            )
        elif name == "tan":
            yield Need(compare(ast.Call(ast.Name("cos"), [self.put(args[0], scope)], []), "!="))
        if (
            name in ("abs", "sqrt")
            and self.scene.free(inside := self.put(args[0], scope)) & self._varying
        ):
            yield Need(
                compare(inside, "!=" if name == "abs" else ">"), necessary=False, source=_KINK
            )

    def _over(self, name: str, args: list[Any], scope: Scope) -> Iterator[Need]:
        body, variable, *limits = args
        for limit in limits:
            yield from self._walk(limit, scope)
        first, last = (self.put(limit, scope) for limit in limits)
        index, inner = self._bound(variable.id, scope)
        read = self._read  # what is read for one range says nothing of another
        self._read = set(read) if self.is_usual((index, first, last)) else set()
        for condition in self._walk(body, inner):
            if name != "integral":
                yield replace(condition, ranges=((index, first, last), *condition.ranges))
            elif index not in self.scene.free(condition.tree):
                yield condition
        self._read = read
        if (
            name != "integral"
            and not self.is_endless(last)
            and not self.is_usual((index, first, last))
        ):
            if (start := self._constant(first)) is None:
                before: ast.expr = ast.BinOp(first, ast.Sub(), ONE)
            else:
                before = (
                    ast.Constant(str(start - 1))
                    if start >= 1
                    else ast.UnaryOp(ast.USub(), ast.Constant(str(1 - start)))
                )
            yield Need(compare(last, ">=", before), necessary=False)

    def _nonzero(self, node: ast.expr) -> Iterator[Need]:
        match node:
            case ast.BinOp(op=ast.Mult()):
                yield from self._nonzero(node.left)
                yield from self._nonzero(node.right)
            case ast.BinOp(op=ast.Div() | ast.Pow()):
                yield from self._nonzero(node.left)
            case ast.UnaryOp():
                yield from self._nonzero(node.operand)
            case ast.Call() if called(node) == "sqrt":
                yield Need(compare(node.args[0], ">"))
            case ast.Call() if called(node) == "abs":
                yield from self._nonzero(node.args[0])
            case _ if called(node) not in ("exp", "factorial", "Gamma"):
                yield Need(compare(node, "!="))

    def _power(self, base: ast.expr, exponent: ast.expr) -> Iterator[Need]:
        number, source = self._constant(exponent), ast.unparse(exponent)
        if number is not None and number % 1 == 0:
            yield from self._nonzero(base) if number < 0 else ()
        elif number is not None:
            yield Need(compare(base, ">=" if number > 0 else ">"))
        elif self._is_whole(exponent):
            yield Need(
                compare(base, "!="),
                unless=(compare(exponent, ">="),),
                necessary=False,
                source=source,
            )
        else:
            unless = compare(base, ">="), compare(exponent, ">=")
            yield Need(compare(base, ">"), unless=unless, necessary=False, source=source)

    def _constant(self, node: ast.expr) -> Any:
        if self.scene.free(node) & {*self.names.symbols, *self.names.definitions}:
            return None
        return constant(node, self.names)

    def _is_whole(self, node: ast.expr) -> bool:
        match node:
            case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult()):
                return self._is_whole(node.left) and self._is_whole(node.right)
            case ast.UnaryOp():
                return self._is_whole(node.operand)
            case ast.Name(id=name):  # one that is not declared is a sum's index
                return self.names.is_whole(name) or name not in (*self.names.names, "pi")
        return isinstance(node, ast.Constant) and str(node.value).isdigit()

    def _opened(self, node: ast.expr, scope: Scope) -> tuple[ast.expr, Scope] | None:
        """Return the body of the definition that a node uses, and the scope to read it in."""
        definition = self.names.definitions.get(name := _head(node))
        if not definition or name in scope:
            return None
        if isinstance(node, ast.Name):
            return None if definition.brackets == "[]" else (definition.body, scope)
        if isinstance(node, ast.Subscript) and definition.brackets != "[]":
            return definition.body, scope
        arguments = node.args if isinstance(node, ast.Call) else items(node.slice)  # type: ignore[attr-defined]
        values = (self.put(argument, scope) for argument in arguments)
        return definition.body, _changes(
            scope | dict(zip(definition.parameters, values, strict=False))
        )

    def _placed(self, places: list[Any], scope: Scope) -> Scope:
        names = {
            p.left.id: self.put(p.comparators[0], scope)
            for p in places
            if isinstance(p.left, ast.Name)
        }
        roots = {
            _head(p.left.left): ast.Call(ast.Name("sqrt"), [self.put(p.comparators[0], scope)], [])
            for p in places
            if isinstance(p.left, ast.BinOp)  # at(f, sigma**2 = v)
        }
        return _changes(scope | names | roots)

    def _bound(self, index: str, scope: Scope) -> tuple[str, Scope]:
        """Rename a sum's index if it would capture a name in something put in its body."""
        name, taken = (
            index,
            {n for key, tree in scope.items() if key != index for n in self.scene.free(tree)},
        )
        while name in taken:
            name += "prime"
        return name, _changes(scope | {index: ast.Name(name)})

    def put(self, node: Any, scope: Scope) -> Any:
        """Return a tree with the scope's trees in place of its names."""
        live = {name: tree for name, tree in scope.items() if name in self.scene.free(node)}
        name, head = called(node), _head(node)
        if not live:
            return node
        if isinstance(node, ast.Name) and head in scope:
            return scope[head]
        if name in ("sum", "prod", "integral"):
            body, variable, *limits = node.args
            index, inner = self._bound(variable.id, live)
            parts = [self.put(body, inner), ast.Name(index), *(self.put(x, live) for x in limits)]
            return ast.Call(node.func, parts, [])
        if name == "at":
            return self.put(node.args[0], self._placed(node.args[1:], live))
        opened = self._opened(node, scope)
        if opened:
            definition = self.names.definitions[head]
            own = () if isinstance(node, ast.Name) else definition.parameters
            if self.scene.free(definition.body).difference(own) & live.keys():
                if not isinstance(node, ast.Subscript) or definition.brackets == "[]":
                    return self.put(*opened)
                return _at(node, live)
        if name == "diff" or (head in live and not isinstance(live[head], ast.Name)):
            return _at(node, live)
        fields = dict(ast.iter_fields(node))
        for field, value in fields.items():
            if isinstance(value, list):
                fields[field] = [self.put(part, live) for part in value]
            elif head and field in ("func", "value"):
                fields[field] = live.get(head, value)
            elif isinstance(value, ast.expr):
                fields[field] = self.put(value, live)
        return type(node)(**fields)


def _head(node: ast.AST) -> str:
    """Return the name in ``e``, ``e[i]`` or ``e(x)``."""
    inner = node.value if isinstance(node, ast.Subscript) else node
    return inner.id if isinstance(inner, ast.Name) else called(node)


def _changes(scope: Scope) -> Scope:
    return {name: tree for name, tree in scope.items() if getattr(tree, "id", "") != name}


def _at(node: ast.expr, scope: Scope) -> ast.expr:
    return ast.Call(
        ast.Name("at"), [node, *(compare(ast.Name(n), "==", t) for n, t in scope.items())], []
    )
