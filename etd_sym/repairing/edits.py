"""The single edits of a formula. Most of them make no sense, and the reader or a sample throws those out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from etd_sym.repairing.edit import (
    Edit,
    Size,
    bracketed,
    exponent,
    quoted,
    replacing,
    scripted,
    sums_of_values,
)
from etd_sym.repairing.factors import put_in, reciprocals, taken_out
from etd_sym.repairing.look_alikes import look_alikes, throughout
from etd_sym.repairing.stock import Stock
from etd_sym.repairing.text import BARS, PLUS_MINUS, Formula, Run, raw, runs_of, spell
from etd_sym.tex.names import TRANSPOSES
from etd_sym.tex.parser.items import Item, Items, show, texts, whole_number
from etd_sym.tex.parser.vocabulary import BINDERS, INFIXES
from etd_sym.tex.patterns import units

_WEAKER: dict[str, tuple[str, ...]] = {"<": (r"\le",), ">": (r"\ge",), r"\prec": (r"\preceq",), r"\succ": (r"\succeq",)}
_WEAKER |= dict.fromkeys(("=", ":=", "=:"), (r"\le", r"\ge", r"\preceq", r"\succeq"))
_PAIRS = ((r"\le", r"\ge"), ("<", ">"), (r"\preceq", r"\succeq"), (r"\prec", r"\succ"))
_TURNED = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}
_OTHER_ORDER = {r"\le": r"\preceq", r"\ge": r"\succeq", "<": r"\prec", ">": r"\succ"}


def edits_of(formula: Formula, stock: Stock) -> Iterator[Edit]:
    yield from _relations(formula)
    runs = runs_of(formula)
    for kind in (look_alikes, _superscripts, _off_by_one, _signs, taken_out, reciprocals, _orders, put_in):
        for run in runs:
            for size, change, edited in kind(run, stock):
                yield Edit(size, f"{change} on the {run.side}", edited)
    yield from throughout(formula, runs, stock)


def _relations(formula: Formula) -> Iterator[Edit]:
    sign = formula.sign
    turned = _TURNED.get(sign, "")
    options = [(Size.SLIGHT, "weaken", each) for each in _WEAKER.get(sign, ())]
    options += [(Size.SLIGHT, "turn", turned), (Size.SMALL, "change", _OTHER_ORDER.get(sign, ""))]
    options += [(Size.SMALL, "turn and weaken", each) for each in _WEAKER.get(turned, ())]
    for size, verb, other in options:
        if other:
            yield Edit(size, f"{verb} ${sign}$ to ${other}$", formula._replace(sign=other))


def _signs(run: Run, stock: Stock) -> Iterator[Edit]:
    for term in run.all_terms:
        sign = run.items[term.start - 1].text if term.start else ""
        change = f"change the sign of {quoted(run.text(term), 'a term')}"
        is_first = any(whole.start == term.start - 1 for whole in run.sums)
        if sign in PLUS_MINUS:
            other = [raw("-")] if sign == "+" else [] if is_first else [raw("+")]
            size = Size.SMALL if run.script_of else Size.SLIGHT
            yield Edit(size, change, run.spliced(range(term.start - 1, term.start), *other))
        elif not run.script_of or (run.owner and run.owner.text == "^"):
            yield Edit(Size.SMALL, change, run.spliced(range(term.start, term.start), raw("-")))
    for whole, terms in sums_of_values(run, stock):
        if len(terms) == 2 and terms[0].start == whole.start and run.items[terms[0].stop].text == "-":
            first, second = (run.items[term.start : term.stop] for term in terms)
            change = f"turn round the difference {quoted(run.text(whole), '')}".strip()
            yield Edit(Size.SLIGHT, change, run.spliced(whole, *second, raw("-"), *first))


def _off_by_one(run: Run, stock: Stock) -> Iterator[Edit]:
    """Of a bound, a position, an exponent, or a whole number."""
    for whole in run.sums:
        terms = run.terms(whole)
        parts = [run.items[term.start : term.stop] for term in terms]
        is_binding = whole.stop < len(run.items) and run.items[whole.stop].text in INFIXES - {",", ";"}
        if not any(stock.counts([item]) for part in parts for item in part) or is_binding:
            continue
        number, rest = whole_number(parts[-1]), whole
        if number is not None and terms[1:]:
            number *= -1 if run.items[terms[-1].start - 1].text == "-" else 1
            rest = range(whole.start, terms[-1].start - 1)
        for constant in ((number or 0) - 1, (number or 0) + 1):
            text = run.text(rest) + (f" {'+-'[constant < 0]} {abs(constant)}" if constant else "")
            yield replacing(run, whole, text, Size.SLIGHT)
    for at, item in enumerate(run.items):
        if (number := whole_number([item])) is not None:
            is_a_position = run.script_of and (run.script_of.text in BINDERS or (run.owner and run.owner.text == "_"))
            least = 0 if is_a_position else 2 if len(run.items) == 1 or not _is_a_term(run, at) else 1
            doubled = () if run.script_of else (2 * number, number // 2)
            for other in (each for each in (number - 1, number + 1, *doubled) if each >= least):
                yield replacing(run, range(at, at + 1), str(other), Size.SLIGHT if run.script_of else Size.SMALL)
        elif stock.counts([item]) and not run.script_of and len(run.items) > 1:
            for sign in PLUS_MINUS:
                yield replacing(run, range(at, at + 1), f"({item} {sign} 1)", Size.SMALL)


def _is_a_term(run: Run, at: int) -> bool:
    return range(at, at + 1) in run.all_terms


def _superscripts(run: Run, stock: Stock) -> Iterator[Edit]:
    """A transpose, an inverse or a square, put on or taken off. And a root or bars, which are much the same."""
    for _, terms in sums_of_values(run, stock):
        spans = (span for term in terms for span in (*run.units(term), *run.factors(term, stock.is_a_number)))
        for span in dict.fromkeys(spans):
            items, what = run.items[span.start : span.stop], quoted(run.text(span), "a factor")
            if items[0].text in BINDERS | INFIXES:
                continue
            last = show(items[-1].inside) if items[-1].text == "^" else ""
            if last:
                script = "the transpose" if last in TRANSPOSES else f"the superscript ${last}$"
                yield Edit(Size.SLIGHT, f"take {script} off {what}", run.spliced(span, *items[:-1]))
            words = {"2": "square"}
            if not stock.is_a_number(items):  # a number has its reciprocal, and so has a fraction
                words |= {r"\top": "transpose"} | ({} if items[0].text == r"\frac" else {"-1": "invert"})
            for script, verb in words.items():
                raised = scripted(items, exponent(script))
                yield Edit(
                    Size.SLIGHT if verb == "transpose" else Size.SMALL, f"{verb} {what}", run.spliced(span, *raised)
                )
            if not items[0].is_number and (len(run.all_terms) == 1 or span not in terms):
                yield Edit(Size.MEDIUM, f"add 1 to {what}", run.spliced(span, bracketed([raw("1"), raw("+"), *items])))
            root = Item(r"\sqrt", items[0].location, arguments=(items,))
            yield Edit(Size.SMALL, f"take the root of {what}", run.spliced(span, root))
            if items[0].text in (r"\sqrt", r"\lvert"):
                bare = items[0].inside if len(units(items[0].inside)) == 1 else [bracketed(items[0].inside)]
                change = f"take the {'root' if items[0].text not in BARS else 'bars'} off {what}"
                yield Edit(Size.SMALL, change, run.spliced(span, *scripted(bare, items[1:])))
            elif not items[0].is_number and items[0].text not in BARS:
                barred = bracketed(items[0].inside if texts(items) in (["("], ["["]) else items, r"\lvert")
                yield Edit(Size.SMALL, f"take the absolute value of {what}", run.spliced(span, barred))


def _orders(run: Run, stock: Stock) -> Iterator[Edit]:
    """Of matrices in a product, and of two indices or arguments."""
    for term in (term for _, terms in sums_of_values(run, stock) for term in terms):
        parts = [_spaced(run.items[unit.start : unit.stop]) for unit in run.units(term)]
        movable = [at for at, part in enumerate(parts) if not stock.is_a_number(part) and part[0].text not in INFIXES]
        for source, target in ((one, other) for one in movable for other in movable if other not in (one, one - 1)):
            moved, passed = (quoted(spell(parts[at]), "a factor") for at in (source, target))
            others = [*parts[:source], *parts[source + 1 :]]
            items = [item for part in (*others[:target], parts[source], *others[target:]) for item in part]
            change = f"move {moved} {'after' if target > source else 'before'} {passed}"
            yield Edit(Size.SMALL, change, run.spliced(term, *items))
    for first in run.sums:
        for second in (each for each in run.sums if each.start > first.start and len(run.sums) <= 4):
            one, other = (run.items[each.start : each.stop] for each in (first, second))
            change = f"exchange {quoted(spell(one), 'an argument')} and {quoted(spell(other), 'another')}"
            between = run.items[first.stop : second.start]
            yield Edit(Size.SMALL, change, run.spliced(range(first.start, second.stop), *other, *between, *one))


def _spaced(items: Items) -> list[Item]:
    return [replace(items[0], spaced=True), *items[1:]]
