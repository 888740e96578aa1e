"""Walking over terms, and replacing their parts."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any

from etd_sym.terms.sizes import Size, names_of, resized
from etd_sym.terms.tree import Index, Shape, Symbol, Term, Timed

_SCOPE = ("variable", "body")  # the fields of a node in which its symbol is bound


def _named_parts(term: Term) -> list[tuple[str, Any]]:
    return [(field.name, part) for field, part in zip(fields(term), term.parts, strict=True)]


def _leaves(part: Any) -> Iterator[Any]:
    for item in part if isinstance(part, tuple) else (part,):
        if isinstance(item, tuple):
            yield from _leaves(item)
        else:
            yield item


@lru_cache(maxsize=1 << 16)
def children(term: Term) -> tuple[Term, ...]:
    return tuple(leaf for leaf in _leaves(term.parts) if isinstance(leaf, Term))


def subterms(*terms: Term, parts: Callable[[Term], tuple[Term, ...]] = children) -> list[Term]:
    """Every distinct subterm, those inside definitions too, each after its own parts."""
    return list(_subterms(terms) if parts is children else _subterms.__wrapped__(terms, parts))


@lru_cache(maxsize=1024)
def _subterms(terms: tuple[Term, ...], parts: Callable[[Term], tuple[Term, ...]] = children) -> tuple[Term, ...]:
    found: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if term not in found:
            for child in parts(term):
                visit(child)
            found[term] = None

    for term in terms:
        visit(term)
    return tuple(found)


def symbols_in(*terms: Term) -> list[Symbol]:
    """The symbols that occur, bound ones and those that name sequences among them."""
    return [term for term in subterms(*terms) if isinstance(term, Symbol)]


@lru_cache(maxsize=1 << 16)
def free_symbols(term: Term) -> tuple[Symbol, ...]:
    """Without those that are bound."""
    if isinstance(term, Symbol):
        return (term,)
    found: list[Symbol] = []
    for name, part in _named_parts(term):
        hidden = term.own.bound_symbols if name in _SCOPE else ()
        inner = (symbol for leaf in _leaves(part) if isinstance(leaf, Term) for symbol in free_symbols(leaf))
        found += [symbol for symbol in inner if symbol not in hidden]
    return tuple(dict.fromkeys(found))


def has_time(*terms: Term) -> bool:
    """Whether they hold a sequence, a natural, or the like."""
    return any(isinstance(each, Timed) or (isinstance(each, Symbol) and each.kind.whole) for each in subterms(*terms))


def sizes_in(*terms: Term) -> list[str]:
    """The named sets that occur, alone or in a product or a sum."""
    return list(_sizes_in(terms))


@lru_cache(maxsize=1024)
def _sizes_in(terms: tuple[Term, ...]) -> tuple[str, ...]:
    sizes: list[Size] = []
    for term in subterms(*terms):
        sizes += [*term.shape, *(index.size for index in bound_by(term)), *term.own.sizes]
    return tuple(dict.fromkeys(name for size in dict.fromkeys(sizes) for name in names_of(size)))


def bound_by(term: Term) -> tuple[Index, ...]:
    """The indices that this very node binds."""
    return term.own.bound_indices


@lru_cache(maxsize=1 << 16)
def free_indices(term: Term) -> tuple[Index, ...]:
    found = [index for child in children(term) for index in free_indices(child)]
    found += term.own.used_indices
    return tuple(index for index in dict.fromkeys(found) if index not in bound_by(term))


def ranging_indices(*terms: Term) -> tuple[Index, ...]:
    """The free indices that a relation between the terms ranges over: all but the chosen ones."""
    return tuple(dict.fromkeys(index for term in terms for index in free_indices(term) if not index.chosen))


def chosen_indices(*terms: Term) -> tuple[Index, ...]:
    return tuple(dict.fromkeys(index for term in terms for index in free_indices(term) if index.chosen))


def _map_leaves(part: Any, change: Callable[[Any], Any]) -> Any:
    if type(part) is tuple:
        return tuple(_map_leaves(item, change) for item in part)
    return change(part)


def map_children(term: Term, change: Callable[[Term], Term]) -> Term:
    return type(term)(*_map_leaves(term.parts, lambda leaf: change(leaf) if isinstance(leaf, Term) else leaf))


def substitute(
    term: Term,
    symbols: Mapping[Symbol, Term],
    indices: Mapping[Index, Index | int] | None = None,
    sizes: Mapping[Size, Size] | None = None,
) -> Term:
    """Replace symbols, free indices and sizes, all at once. What is bound is renamed where it would capture."""
    return _Substitution(symbols, indices or {}, sizes or {})(term)


class _Substitution:
    def __init__(
        self, symbols: Mapping[Symbol, Term], indices: Mapping[Index, Index | int], sizes: Mapping[Size, Size]
    ):
        self.symbols, self.indices, self.sizes = symbols, indices, sizes
        self.done: dict[Term, Term] = {}

    def __call__(self, term: Term) -> Term:
        if term not in self.done:
            self.done[term] = self._rebuild(term)
        return self.done[term]

    def _size(self, size: Size) -> Size:
        return resized(size, self.sizes) if self.sizes else size

    def _index(self, index: Index) -> Index | int:
        return self.indices.get(index) or replace(index, size=self._size(index.size))

    def _rebuild(self, term: Term) -> Term:
        if isinstance(term, Symbol):
            if term in self.symbols:
                return self.symbols[term]
            return replace(term, declared_shape=Shape(*map(self._size, term.shape)))
        if term.own.bound_symbols:
            return self._rebound(term, *term.own.bound_symbols)
        inner = self._under_binder(term) if bound_by(term) else self

        def change(leaf: Any) -> Any:
            if isinstance(leaf, Index):
                return inner._index(leaf)
            if isinstance(leaf, Term):
                return inner(leaf)
            return self._size(leaf) if leaf in term.own.sizes else leaf

        return type(term)(*_map_leaves(term.parts, change))

    def _rebound(self, term: Term, variable: Symbol) -> Term:
        rest = {symbol: value for symbol, value in self.symbols.items() if symbol != variable}
        taken = {each for symbol in free_symbols(term) if symbol != variable for each in free_symbols(self(symbol))}
        fresh = replace(variable, declared_shape=Shape(*map(self._size, variable.shape)))
        while any((each.name, each.serial) == (fresh.name, fresh.serial) for each in taken):
            fresh = replace(fresh, serial=fresh.serial + 1)
        inner = _Substitution(rest | {variable: fresh}, self.indices, self.sizes)
        parts = _named_parts(term)
        return type(term)(
            *((inner if name in _SCOPE else self)(part) if isinstance(part, Term) else part for name, part in parts)
        )

    def _under_binder(self, term: Term) -> "_Substitution":
        taken = {self._index(index) for index in free_indices(term)}
        taken.update(index for value in self.symbols.values() for index in free_indices(value))
        renaming = dict(self.indices)
        for index in bound_by(term):
            fresh = replace(index, size=self._size(index.size))
            while fresh in taken:
                fresh = replace(fresh, serial=fresh.serial + 1)
            taken.add(fresh)
            renaming[index] = fresh
        return _Substitution(self.symbols, renaming, self.sizes)
