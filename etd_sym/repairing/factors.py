"""Edits that put a factor in, take one out, or turn one over."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from etd_sym.repairing.edit import (
    Edit,
    Size,
    as_a_factor,
    bracketed,
    exponent,
    quoted,
    replacing,
    scripted,
    sums_of_values,
    unbracketed,
)
from etd_sym.repairing.stock import Stock
from etd_sym.repairing.text import BARS, Run, raw, spell
from etd_sym.terms import SCALAR
from etd_sym.tex.parser.items import Item, Items, mentions, texts
from etd_sym.tex.parser.vocabulary import BINDERS, INFIXES, SCRIPTS
from etd_sym.tex.patterns import items_of, units


def taken_out(run: Run, stock: Stock) -> Iterator[Edit]:
    for whole, terms in sums_of_values(run, stock):
        for term in terms:
            spans = dict.fromkeys([*run.factors(term, stock.is_a_number), *run.units(term)])
            for span in (each for each in spans if run.items[each.start].text not in BINDERS | INFIXES):
                change = f"take out the factor {quoted(run.text(span), 'in brackets')}"
                size = Size.SLIGHT if len(units(run.items[span.start : span.stop])) == 1 else Size.SMALL
                size = Size.SMALL if run.items[span.start].inside[1:] else size
                if span != term:
                    yield Edit(size, change, run.spliced(_with_its_sign(run, span)))
                elif run.owner and run.owner.text == r"\frac" and run.items is run.owner.arguments[0]:
                    yield Edit(size, change, run.spliced(span, raw("1")))
                if (item := run.items[span.start]).text == r"\frac" and len(span) == 1:
                    above, below = item.arguments
                    kept = [] if texts(above) == ["1"] and span != term else as_a_factor(above, span == whole)
                    change = f"take out the division by {quoted(spell(below), 'a denominator')}"
                    yield Edit(Size.SMALL, change, run.spliced(span if kept else _with_its_sign(run, span), *kept))
            if terms[1:]:
                is_first = term.start == whole.start
                stop = term.stop + (is_first and run.items[term.stop].text == "+")
                change = f"take out {quoted(run.text(term), 'a term')}"
                yield Edit(Size.MEDIUM, change, run.spliced(range(term.start - (not is_first), stop)))


def _with_its_sign(run: Run, factor: range) -> range:
    if factor.start and run.items[factor.start - 1].text in (r"\cdot", "/"):
        return range(factor.start - 1, factor.stop)
    return range(factor.start, factor.stop + (texts(run.items[factor.stop :][:1]) == [r"\cdot"]))


def reciprocals(run: Run, stock: Stock) -> Iterator[Edit]:
    for whole, terms in sums_of_values(run, stock):
        for span in (span for term in terms for span in run.factors(term, stock.is_a_number)):
            items = run.items[span.start : span.stop]
            if items[0].text != r"\frac":
                new: Items = [Item(r"\frac", items[0].location, arguments=([raw("1")], unbracketed(items)))]
            elif texts(items[0].arguments[0]) == ["1"] and len(items) == 1:
                new = as_a_factor(items[0].arguments[1], span == whole)
            else:
                new = [replace(items[0], arguments=items[0].arguments[::-1]), *items[1:]]
            yield replacing(run, span, spell(new), Size.MEDIUM if items[0].text in BARS else Size.SLIGHT)


def put_in(run: Run, stock: Stock) -> Iterator[Edit]:
    """A number goes to the head of a term or of a summand, and a matrix between any two factors."""
    owner = run.owner.text if run.owner else ""
    is_below = run.owner is not None and owner == r"\frac" and run.items is run.owner.arguments[1]
    for whole, terms in () if run.script_of else sums_of_values(run, stock):
        for term in terms:
            starts = [unit.start for unit in run.units(term) if run.items[unit.start].text not in INFIXES]
            for before, at in zip([None, *starts], starts, strict=False):
                put = _putting(run, range(at, at), f"before {quoted(run.text(range(at, term.stop)), 'a factor')}")
                is_a_summand = before is not None and run.items[before].text in BINDERS
                # A factor of all that a fraction or a norm holds is as well put before it.
                if is_a_summand or (before is None and (terms[1:] or owner != r"\frac")):
                    yield from (put(*each) for each in _varying(stock, run.bound_at(at)))
                if before is None and (terms[1:] or owner not in (r"\frac", *BARS)):
                    is_inner = owner in BARS or is_below or (bool(owner) and stock.counts(run.items[at : at + 1]))
                    options, undone = _constant(stock, is_inner), _undoing(run, term, stock)
                    yield from (put(size, text) for size, text in options if text not in undone)
                if not is_below and not stock.is_a_number(run.items[at : at + 1]):
                    yield from (put(_by_nearness(matrix, stock), matrix) for matrix in stock.matrices)
        if terms[1:] and not owner:
            put = _putting(run, whole, "before all terms", bracketed(run.items[whole.start : whole.stop]))
            yield from (put(size + 1, text) for size, text in _constant(stock, is_inner=False))


def _undoing(run: Run, term: range, stock: Stock) -> set[str]:
    """The factors that would only cancel one that is there, which is better taken out."""
    factors = [run.items[span.start : span.stop] for span in run.factors(term, stock.is_a_number)]
    below = [each[0].arguments[1] for each in factors if texts(each) == [r"\frac"]]
    return {
        *(_reciprocal(spell(unbracketed(each))) for each in factors),
        *(spell(as_a_factor(each)) for each in below),
    }


def _by_nearness(name: str, stock: Stock) -> Size:
    return Size.SLIGHT if stock.is_near(name) else Size.SMALL


def _putting(run: Run, span: range, where: str, *kept: Item) -> Callable[[int, str], Edit]:
    first = units((*kept, *run.items[span.start :]))[0].items
    following, written, place = first[0], spell(first), range(span.start, span.start + len(first))
    is_scripted = any(item.text in SCRIPTS for item in run.items[span.start + 1 :][:1])
    is_a_reciprocal = following.text == r"\frac" and texts(following.inside) == ["1"] and not is_scripted

    def put(size: int, factor: str) -> Edit:
        if factor == written and not kept:
            squared = scripted(first, exponent("2"))
            return Edit(size, f"square {quoted(factor, 'a factor')}", run.spliced(place, *squared))
        if written == "1":
            return replacing(run, place, factor, size + 1)
        change = f"put {quoted(factor, 'a factor from nearby')} {where}"
        if is_a_reciprocal and not factor.startswith(r"\frac"):
            fraction = replace(following, arguments=(unbracketed(items_of(factor)), following.arguments[1]))
            return Edit(size, change, run.spliced(range(span.start, span.start + 1), fraction))
        needs_a_dot = following.is_number or (factor[-1].isdigit() and following.text == r"\frac")
        new = [raw(factor), *[raw(r"\cdot")] * needs_a_dot, *(replace(each, spaced=True) for each in kept)]
        return Edit(size, change, run.spliced(span, *new))

    return put


def _varying(stock: Stock, bound: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    """The factors that could not stand outside the sums that bind these names."""
    yield from ((Size.SMALL, text) for text in (*_powers(stock, bound), *stock.entries(bound)))
    for factor in stock.written_factors:
        if any(mentions(items_of(factor), items_of(name)[0].text) for name in bound):
            yield Size.SMALL, factor


def _constant(stock: Stock, is_inner: bool) -> Iterator[tuple[int, str]]:
    """Inside a norm, a denominator or a count, it is mostly a discount that gets lost."""
    for name in stock.of_shape(lambda shape: shape == SCALAR):
        is_unlikely = str(name) in stock.times or (is_inner and not stock.is_a_rate(name))
        size = _by_nearness(str(name), stock) + is_unlikely
        yield from ((size, str(name)), (size + is_inner, _reciprocal(str(name))))
    options = [(Size.SLIGHT, "2"), (Size.SLIGHT, _reciprocal("2"))]
    options += [(Size.SMALL, text) for text in _powers(stock, stock.times)]
    for text in (*(f"1 - {rate}" for rate in stock.rates), *(f"{time} + 1" for time in stock.times)):
        options += [(Size.SMALL, f"({text})"), (Size.SMALL, _reciprocal(text))]
    for count in stock.sizes:
        options += [(Size.SMALL, count), (Size.SMALL, _reciprocal(count)), (Size.SMALL, rf"\sqrt{{{count}}}")]
    options += [(Size.MEDIUM, text) for text in (*(f"(1 + {rate})" for rate in stock.rates), *stock.written_factors)]
    yield from ((size + is_inner, text) for size, text in options)


def _powers(stock: Stock, exponents: Sequence[str]) -> list[str]:
    return [spell(scripted(items_of(rate), exponent(each))) for rate in stock.rates for each in exponents]


def _reciprocal(text: str) -> str:
    return rf"\frac{{1}}{{{text}}}"
