"""What a claim says of lemmas: `by ID with x = ...`, and its own `purpose`."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from etd_sym.terms import Binding, Claim, Location, Number, Purpose, Relation, Step, Symbol, Term, Zero, symbols_in
from etd_sym.terms.matrices import as_ordered
from etd_sym.tex.directives import Passage, suggestion
from etd_sym.tex.formula import read_term
from etd_sym.tex.names import CLOSERS, OPENERS, Name, as_name, name_of
from etd_sym.tex.parser.entries import reshaped
from etd_sym.tex.patterns import items_of
from etd_sym.tex.scope import Scope
from etd_sym.tex.tokens import ReadFailure, Token

_WITH = re.compile(r"\s+with\b(?=[^,]*=)", re.IGNORECASE)
_SHAPES = ("a scalar", "a vector", "a matrix")


class WrittenBinding(NamedTuple):
    """Which symbol the name means is known only once the lemma is."""

    lemma: str
    instance: int
    name: Name
    value: Term
    location: Location


def split_at_with(line: Passage) -> tuple[Passage, Passage | None]:
    match = _WITH.search(line.text)
    return (line.part(0, match.start()), line.part(match.end())) if match else (line, None)


def read_bindings(lemmas: Passage, instance: int, tokens: Sequence[Token], scope: Scope) -> list[WrittenBinding]:
    """A value may have commas of its own, so it ends at the last one before the next `=`."""
    if len(lemmas.items()) != 1:
        raise ReadFailure(lemmas.location, "`with` speaks of one lemma; give each a `by` of its own")
    depths = accumulate((token.text in OPENERS) - (token.text in CLOSERS) for token in tokens)
    outermost = [token.text if depth <= 0 else "" for token, depth in zip(tokens, depths, strict=True)]
    signs = [position for position, text in enumerate(outermost) if text == "="]
    ends = []
    for sign, following in pairwise(signs):
        commas = [position for position in range(sign, following) if outermost[position] == ","]
        if not commas:
            raise ReadFailure(tokens[following].location, "a comma is missing: write `with x = u, y = v`")
        ends.append(commas[-1])
    found: list[WrittenBinding] = []
    for start, sign, end in zip([0, *(end + 1 for end in ends)], signs, [*ends, len(tokens)], strict=False):
        if start == sign or sign + 1 == end:
            raise ReadFailure(tokens[sign].location, "this `=` needs a name before it and a value after it")
        name, value = name_of(tokens[start:sign]), read_term(tokens[sign + 1 : end], scope)
        if any(name == each.name for each in found):
            raise ReadFailure(tokens[start].location, f"`{name}` has a value already; for a second, add another `by`")
        found.append(WrittenBinding(lemmas.text, instance, name, value, tokens[start].location))
    return found


def bind(written: WrittenBinding, lemma: Claim) -> Binding:
    declared = [symbol for step in lemma.steps[:1] for symbol in step.context.symbols]
    symbols = {as_name(items_of(symbol.name)): symbol for symbol in declared}
    if (symbol := symbols.get(written.name)) is None:
        advice = suggestion(str(written.name), [each.name for each in symbols.values()])
        raise ReadFailure(written.location, f"`{lemma.id}` has no symbol `{written.name}` from a `let`; {advice}")
    value = _zero_like(symbol, written.value)
    if value.shape != symbol.shape and value.shape.sets == symbol.shape.sets and len({*value.shape.sets}) > 1:
        value = reshaped(value, symbol.shape)  # a table may be laid out as a column or as a matrix
    wanted, given = len(symbol.shape.axes), len(value.shape.axes)
    if wanted != given:
        message = f"in `{lemma.id}`, `{symbol.name}` is {_SHAPES[wanted]}, and this value is {_SHAPES[given]}"
        raise ReadFailure(written.location, message)
    return Binding(lemma.id, written.instance, symbol, value)


def _zero_like(symbol: Symbol, value: Term) -> Term:
    return Zero(*symbol.shape) if symbol.shape.axes and _is_zero(value) else value


def _is_zero(term: Term) -> bool:
    return isinstance(term, Zero) or (isinstance(term, Number) and not term.value)


def read_purposes(line: Passage, steps: Sequence[Step]) -> list[Purpose]:
    choices = [purpose.value for purpose in Purpose]
    if not line.items():
        raise ReadFailure(line.location, f"`purpose` needs one of {', '.join(choices)}")
    for item in line.items():
        word = item.text.lower()
        if word not in choices:
            raise ReadFailure(item.location, f"`{item.text}` is not a purpose; {suggestion(word, choices)}")
        if complaint := next(filter(None, (_misfit(Purpose(word), step.relation) for step in steps)), None):
            raise ReadFailure(item.location, f"a lemma with the purpose `{word}` must {complaint}")
    return [Purpose(item.text.lower()) for item in line.items()]


def _misfit(purpose: Purpose, relation: Relation) -> str | None:
    """A lemma of the wrong form would never apply, and nothing would say so."""
    if purpose is Purpose.REWRITE:
        return None if relation.sign == "=" else "be an equation"
    if purpose is not Purpose.PARTS and relation.sign in ("=", "!="):
        return "be an inequality"
    if purpose is Purpose.SIGN and not any(map(_is_zero, relation.sides)):
        return "have 0 on one side"
    sides = (ordered.left, ordered.right) if (ordered := as_ordered(relation)) else relation.sides
    if purpose is Purpose.MONOTONICITY and not all(map(symbols_in, sides)):
        return "have a symbol on each side"
    return None
