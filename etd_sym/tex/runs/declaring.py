"""`let S_t, A_t : trajectory of P`."""

import re
from collections.abc import Sequence

from etd_sym.terms import Location, Shape, Size, Term, Transpose, free_indices, free_symbols, sets_of
from etd_sym.tex.directives import Passage
from etd_sym.tex.formula import read_term
from etd_sym.tex.names import Name, name_of
from etd_sym.tex.parser.items import show
from etd_sym.tex.parser.nesting import nest
from etd_sym.tex.parser.visits import stem_of
from etd_sym.tex.runs.nodes import Run, Visited, speaks_of_a_run
from etd_sym.tex.scope import Scope
from etd_sym.tex.tokens import ReadFailure, Token

_KIND = re.compile(r"trajectory\b(?:\s+of\s+(.+?)(?:\s+from\s+(.+))?)?\s*", re.IGNORECASE | re.DOTALL)
_FORMS = (
    "write `let S_t, A_t : trajectory of P` for transitions, or `let X_t : trajectory of M` for a stochastic matrix"
)


def laws_in(kind: Passage) -> list[Passage] | None:
    """The transitions, and the first state's distribution if there is one. None for any other kind."""
    if not _KIND.match(kind.text):
        return None
    if not (found := _KIND.fullmatch(kind.text)) or not found[1]:
        raise ReadFailure(kind.location, _FORMS)
    return [Passage(text, kind.location) for text in found.groups() if text]


def declare(names: Sequence[Sequence[Token]], laws: Sequence[Sequence[Token]], scope: Scope) -> None:
    location = laws[0][0].location
    transitions, first, *_ = *(_law(tokens, scope, location) for tokens in laws), None
    assert transitions
    sets, size = sets_of(transitions.shape.rows), transitions.shape.columns
    if len(sets) != len(names) or len(sets) > 2 or sets[0] != size or size in sets[1:]:
        raise ReadFailure(location, f"these names do not fit what the run moves by: {_FORMS}")
    if first and first.shape.axes != (size,):
        raise ReadFailure(location, "a run starts `from` a distribution over its states")
    sequences = dict(_sequence(name, own, scope) for name, own in zip(names, sets, strict=True))
    if len(sequences) < len(names):
        raise ReadFailure(location, "the states and the actions of a run have different names")
    states, actions, *_ = *sequences.values(), None
    assert states
    run = Run(states, actions, transitions, Transpose(first) if first and first.shape.rows == 1 else first)
    for stem, sequence in sequences.items():
        scope.declare_visits(stem, sequence, run, location)


def _law(tokens: Sequence[Token], scope: Scope, location: Location) -> Term:
    term = read_term(tokens, scope)
    if free_indices(term) or speaks_of_a_run(term) or any(each in scope.times() for each in free_symbols(term)):
        raise ReadFailure(
            location, "a run moves by one whole table, with no index and no time, as in `trajectory of P`"
        )
    return term


def _sequence(written: Sequence[Token], size: Size, scope: Scope) -> tuple[Name, Visited]:
    stem, items = stem_of(name_of(written)), nest(written)
    below = [item for item in items if item.text == "_"]
    if not stem or scope.meanings().get(Name(show(below[0].inside))) not in scope.times():
        raise items[0].failure(f"a run is written with a time from `let t : time` in its subscript: {_FORMS}")
    name = "".join("_{#1}" if item in below else str(item) for item in items)
    return stem, Visited(name, Shape(size, 1), serial=scope.next_serial(Name(name)))
