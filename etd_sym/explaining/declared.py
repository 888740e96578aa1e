"""What a symbol is, in words with mathematics between dollar signs."""

from collections.abc import Sequence

from etd_sym import terms as t
from etd_sym.explaining.notation import at_its_indices, is_a_further_set, is_policy
from etd_sym.tex.printing import latex

_POLICIES = {t.Kind.STOCHASTIC: "policy", t.Kind.POSITIVE_STOCHASTIC: "positive policy"}
_POLICIES |= {t.Kind.DETERMINISTIC: "deterministic policy"}


def described(symbol: t.Symbol, indices: Sequence[t.Index]) -> tuple[str, str]:
    """Its name, or that of its entries at some of these indices, and its kind."""
    if not symbol.entry or (is_policy(symbol) and symbol.entry.startswith(f"{symbol.name}(#2")):
        return symbol.name, kind_in_words(symbol)
    entry, kind = at_its_indices(symbol, indices), symbol.kind
    names = [f"${latex(t.Symbol(index.name))}$" for index in entry.own.used_indices]
    if own := _axes_of_each(entry, indices):
        whole = t.Symbol(symbol.name, t.Shape(*own, *t.SCALAR[len(own) :]))
        words = kind_in_words(whole) + ("" if kind.is_free else f", {kind.words}")
        return latex(entry).rpartition("(")[0], f"{words}, for each {_listed(names[: -len(own)])}"
    if not kind.sums:
        return latex(entry), f"{kind.phrase(0) if 0 in kind.axes else 'real'} for each {_listed(names)}"
    count = len(t.sets_of(symbol.shape.rows)) if kind.sums.lines is t.Lines.ROWS else 0
    adjective = "positive " if kind.sign == ">" else "deterministic " if kind.zero_or_one else ""
    noun = "distribution" if kind.sums.sign == "=" else "subdistribution"
    conditions = f" for each {_listed(names[:count])}" if count else ""
    return latex(entry), f"{adjective}{noun} over {_listed(names[count:])}{conditions}"


def of_entries(condition: t.Relation, table: t.Symbol, indices: Sequence[t.Index]) -> str:
    """One of the conditions of its kind."""
    entry = at_its_indices(table, indices)
    if isinstance(condition.left, t.Hadamard):
        return rf"${latex(entry)} \in \{{0, 1\}}$"
    if condition.left == entry.operand:
        return f"${latex(t.Relation(entry, condition.sign, t.zero(t.SCALAR)))}$"
    total: t.Term = entry
    rows, columns = entry.operand.shape
    for index in reversed(entry.own.used_indices[len(t.sets_of(rows)) if columns != 1 else 0 :]):
        total = t.Reduce("sum", index, total)
    return f"${latex(t.Relation(total, condition.sign, t.ones(1)))}$"


def _axes_of_each(entry: t.Entry, declared: Sequence[t.Index]) -> list[t.Size]:
    """Of the vectors or matrices in a table such as \\phi(s). Their indices end its entry, and none is declared."""
    own = [index.size for index in entry.own.used_indices if index not in declared]
    return own if len(own) < min(3, len(entry.indices)) else []


def kind_in_words(term: t.Symbol | t.Call) -> str:
    if is_policy(term):
        return _POLICIES[term.kind]
    rows, columns = map(_size, term.shape)
    if term.shape == t.SCALAR:
        shape = "real"
    elif 1 in term.shape:
        shape = f"vector of size {rows}" if term.shape.columns == 1 else f"row of size {columns}"
    else:
        shape = f"{rows} × {columns} matrix"
    return shape if term.kind.is_free else f"{shape}, {term.kind.words}"


def _size(size: t.Size) -> str:
    return f"${latex(t.SizeOf(size))}$" if size == t.ACTIONS or is_a_further_set(size) else str(size)


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
