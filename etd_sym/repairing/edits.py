"""The single edits of a formula. Most of them make no sense, and the reader or a sample throws those out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from etd_sym.repairing.stock import Stock
from etd_sym.repairing.text import BARS, PLUS_MINUS, Formula, Run, raw, runs_of, spell
from etd_sym.terms import SCALAR
from etd_sym.tex.names import TRANSPOSES, Name
from etd_sym.tex.parser.items import Item, Items, mentions, show, texts, whole_number
from etd_sym.tex.parser.vocabulary import BINDERS, BRACKETS, INFIXES, SCRIPTS
from etd_sym.tex.patterns import items_of, units

_LONGEST_QUOTE = 48
_WEAKER: dict[str, tuple[str, ...]] = {"<": (r"\le",), ">": (r"\ge",), r"\prec": (r"\preceq",), r"\succ": (r"\succeq",)}
_WEAKER |= dict.fromkeys(("=", ":=", "=:"), (r"\le", r"\ge", r"\preceq", r"\succeq"))
_PAIRS = ((r"\le", r"\ge"), ("<", ">"), (r"\preceq", r"\succeq"), (r"\prec", r"\succ"))
_TURNED = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}
_OTHER_ORDER = {r"\le": r"\preceq", r"\ge": r"\succeq", "<": r"\prec", ">": r"\succ"}
_EXTREMA = (r"\max", r"\min")
_NORMS = ("1", "2", r"\infty")
_ONES = r"\mathbf{1}"


class Size(IntEnum):
    """Of an edit."""

    SLIGHT = 2  # one sign or letter
    SMALL = 3
    MEDIUM = 4


class Edit(NamedTuple):
    """`change` has its mathematics between dollar signs."""

    size: int
    change: str
    formula: Formula


def edits_of(formula: Formula, stock: Stock) -> Iterator[Edit]:
    yield from _relations(formula)
    runs = runs_of(formula)
    for kind in (_look_alikes, _superscripts, _off_by_one, _signs, _taken_out, _reciprocals, _orders, _factors):
        for run in runs:
            for size, change, edited in kind(run, stock):
                yield Edit(size, f"{change} on the {run.side}", edited)
    yield from _throughout(formula, runs, stock)


def _quoted(text: str, otherwise: str) -> str:
    """Of a long text, the first letter or sign with its scripts."""
    if len(text) <= _LONGEST_QUOTE:
        return f"${text}$"
    start = spell(units(items_of(text))[0].items)
    return f"${start}$ ..." if len(start) <= _LONGEST_QUOTE else otherwise


def _replacing(run: Run, span: range, text: str, size: int) -> Edit:
    """In a script, the words quote the letter with its scripts, so that the place can be found."""
    owner = run.script_of
    where = (
        f" in a {'bound' if owner.text in BINDERS else 'script'} of {_quoted(spell([owner]), 'a bracket')}"
        if owner
        else ""
    )
    change = f"replace {_quoted(run.text(span), 'a factor')} by {_quoted(text, 'its reciprocal')}{where}"
    return Edit(size, change, run.spliced(span, *items_of(text)))


def _relations(formula: Formula) -> Iterator[Edit]:
    sign = formula.sign
    turned = _TURNED.get(sign, "")
    options = [(Size.SLIGHT, "weaken", each) for each in _WEAKER.get(sign, ())]
    options += [(Size.SLIGHT, "turn", turned), (Size.SMALL, "change", _OTHER_ORDER.get(sign, ""))]
    options += [(Size.SMALL, "turn and weaken", each) for each in _WEAKER.get(turned, ())]
    for size, verb, other in options:
        if other:
            yield Edit(size, f"{verb} ${sign}$ to ${other}$", formula._replace(sign=other))


def _values(run: Run, stock: Stock) -> Iterator[tuple[range, list[range]]]:
    """The sums that stand for a value and not for an index, each with its terms."""
    for whole in () if run.script_of and not run.names_a_norm else run.sums:
        if not stock.is_an_index(run.items[whole.start : whole.stop]):
            yield whole, run.terms(whole)


def _signs(run: Run, stock: Stock) -> Iterator[Edit]:
    for term in run.all_terms:
        sign = run.items[term.start - 1].text if term.start else ""
        change = f"change the sign of {_quoted(run.text(term), 'a term')}"
        is_first = any(whole.start == term.start - 1 for whole in run.sums)
        if sign in PLUS_MINUS:
            other = [raw("-")] if sign == "+" else [] if is_first else [raw("+")]
            size = Size.SMALL if run.script_of else Size.SLIGHT
            yield Edit(size, change, run.spliced(range(term.start - 1, term.start), *other))
        elif not run.script_of or (run.owner and run.owner.text == "^"):
            yield Edit(Size.SMALL, change, run.spliced(range(term.start, term.start), raw("-")))
    for whole, terms in _values(run, stock):
        if len(terms) == 2 and terms[0].start == whole.start and run.items[terms[0].stop].text == "-":
            first, second = (run.items[term.start : term.stop] for term in terms)
            change = f"turn round the difference {_quoted(run.text(whole), '')}".strip()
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
            yield _replacing(run, whole, text, Size.SLIGHT)
    for at, item in enumerate(run.items):
        if (number := whole_number([item])) is not None:
            is_a_position = run.script_of and (run.script_of.text in BINDERS or (run.owner and run.owner.text == "_"))
            least = 0 if is_a_position else 2 if len(run.items) == 1 or not _is_a_term(run, at) else 1
            doubled = () if run.script_of else (2 * number, number // 2)
            for other in (each for each in (number - 1, number + 1, *doubled) if each >= least):
                yield _replacing(run, range(at, at + 1), str(other), Size.SLIGHT if run.script_of else Size.SMALL)
        elif stock.counts([item]) and not run.script_of and len(run.items) > 1:
            for sign in PLUS_MINUS:
                yield _replacing(run, range(at, at + 1), f"({item} {sign} 1)", Size.SMALL)


def _is_a_term(run: Run, at: int) -> bool:
    return range(at, at + 1) in run.all_terms


def _look_alikes(run: Run, stock: Stock) -> Iterator[Edit]:
    for unit in (unit for term in run.all_terms for unit in run.units(term)):
        items = run.items[unit.start : unit.stop]
        for size, old, new, rest in _stand_ins(items, run, stock):
            change = _replacing(run, unit, new, size).change.replace(run.text(unit), old, 1)
            yield Edit(size, change, run.spliced(unit, *_scripted(items_of(new), rest)))


def _stand_ins(unit: Items, run: Run, stock: Stock) -> Iterator[tuple[Size, str, str, Items]]:
    """What a unit starts with, what might have been meant, and the scripts that stay."""
    base, own = unit[0], str(unit[0])
    if base.text in _EXTREMA:
        yield Size.SLIGHT, own, _EXTREMA[base.text == _EXTREMA[0]], unit[1:]
    if base.text in (*_EXTREMA, r"\sum") and not run.script_of:
        yield Size.SMALL, own, r"\max" if base.text == r"\sum" else r"\sum", unit[1:]
    if run.names_a_norm and own in _NORMS:
        yield from (
            (Size.SLIGHT if each in stock.norms else Size.SMALL, own, each, ()) for each in _NORMS if each != own
        )
    if own == "*" and run.script_of:  # as V^* for V^\pi
        yield from ((Size.SMALL, own, str(each), ()) for each in stock.of_shape(lambda shape: len(shape.axes) == 2))
    if own == _ONES:
        vectors = stock.of_shape(lambda shape: len(shape.axes) == 1)
        yield from ((Size.SMALL, own, str(other), unit[1:]) for other in vectors)
    elif found := stock.name_in(unit):
        name, rest = found
        for other in stock.stand_ins(name):
            yield _likeness(name, other, stock), str(name), str(other), rest
        if stock.is_a_rate(name) and not run.script_of:
            is_alone = len(unit) == len(run.items) and not rest
            yield Size.SMALL, str(name), f"1 - {name}" if is_alone else f"(1 - {name})", rest
        if run.script_of and len(unit) == len(run.items):
            yield from ((Size.SMALL, str(name), other, rest) for other in ("*", *_NORMS))


def _likeness(name: Name, other: Name, stock: Stock) -> Size:
    return Size.SLIGHT if name.letter == other.letter or stock.is_near(str(other)) else Size.SMALL


def _scripted(items: Items, scripts: Items) -> list[Item]:
    """With brackets, where a script would be the second of its kind, or stand on a fraction."""
    taken = {item.text for item in units(items)[-1].scripts} - {"'"}
    if any(script.text in taken or items[0].text == r"\frac" for script in scripts):
        return [_bracketed(items), *scripts]
    return [*items, *scripts]


def _bracketed(items: Items, bracket: str = "(") -> Item:
    return Item(bracket, items[0].location, items[0].spaced, (items,))


def _throughout(formula: Formula, runs: list[Run], stock: Stock) -> Iterator[Edit]:
    shown = [found[0] for run in runs for unit in units(run.items) if (found := stock.name_in(unit.items))]
    for name in dict.fromkeys(each for each in shown if shown.count(each) > 1):
        for other in stock.stand_ins(name):
            sides = (_renamed(side, name, other, stock) for side in (formula.left, formula.right))
            edited = Formula(next(sides), formula.sign, next(sides))
            yield Edit(_likeness(name, other, stock) + 1, f"replace ${name}$ by ${other}$ throughout", edited)
            for side in ("left", "right"):
                change = f"replace ${name}$ by ${other}$ throughout the {side} side"
                yield Edit(Size.MEDIUM, change, formula._replace(**{side: getattr(edited, side)}))
    for old in (order for order in _NORMS if sum(_is_order(run, order) for run in runs) > 1):
        for new in (each for each in _NORMS if each != old):
            edited = formula
            while run := next((each for each in runs_of(edited) if _is_order(each, old)), None):
                edited = run.rebuild(items_of(new))
            yield Edit(Size.SMALL, rf"replace $\|\cdot\|_{old}$ by $\|\cdot\|_{new}$ throughout", edited)


def _is_order(run: Run, order: str) -> bool:
    return run.names_a_norm and show(run.items) == order


def _renamed(items: Items, name: Name, other: Name, stock: Stock) -> list[Item]:
    def inside(item: Item) -> Item:
        if item.text not in (*BRACKETS, *SCRIPTS, r"\frac", r"\sqrt"):
            return item
        return replace(item, arguments=tuple(_renamed(each, name, other, stock) for each in item.arguments))

    renamed: list[Item] = []
    for unit in units(items):
        found = stock.name_in(unit.items)
        if found and found[0] == name:
            first, *rest = _scripted(items_of(str(other)), [inside(each) for each in found[1]])
            renamed += [replace(first, spaced=unit.base.spaced), *rest]
        else:
            renamed += map(inside, unit.items)
    return renamed


def _superscripts(run: Run, stock: Stock) -> Iterator[Edit]:
    """A transpose, an inverse or a square, put on or taken off. And a root or bars, which are much the same."""
    for _, terms in _values(run, stock):
        spans = (span for term in terms for span in (*run.units(term), *run.factors(term, stock.is_a_number)))
        for span in dict.fromkeys(spans):
            items, what = run.items[span.start : span.stop], _quoted(run.text(span), "a factor")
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
                raised = _scripted(items, _exponent(script))
                yield Edit(
                    Size.SLIGHT if verb == "transpose" else Size.SMALL, f"{verb} {what}", run.spliced(span, *raised)
                )
            if len(run.all_terms) == 1 or span not in terms:
                yield Edit(Size.MEDIUM, f"add 1 to {what}", run.spliced(span, _bracketed([raw("1"), raw("+"), *items])))
            root = Item(r"\sqrt", items[0].location, arguments=(items,))
            yield Edit(Size.SMALL, f"take the root of {what}", run.spliced(span, root))
            if items[0].text in (r"\sqrt", r"\lvert"):
                bare = items[0].inside if len(units(items[0].inside)) == 1 else [_bracketed(items[0].inside)]
                change = f"take the {'root' if items[0].text not in BARS else 'bars'} off {what}"
                yield Edit(Size.SMALL, change, run.spliced(span, *_scripted(bare, items[1:])))
            elif not items[0].is_number and items[0].text not in BARS:
                barred = _bracketed(items[0].inside if texts(items) in (["("], ["["]) else items, r"\lvert")
                yield Edit(Size.SMALL, f"take the absolute value of {what}", run.spliced(span, barred))


def _taken_out(run: Run, stock: Stock) -> Iterator[Edit]:
    for whole, terms in _values(run, stock):
        for term in terms:
            spans = dict.fromkeys([*run.factors(term, stock.is_a_number), *run.units(term)])
            for span in (each for each in spans if run.items[each.start].text not in BINDERS | INFIXES):
                change = f"take out the factor {_quoted(run.text(span), 'in brackets')}"
                size = Size.SLIGHT if len(units(run.items[span.start : span.stop])) == 1 else Size.SMALL
                size = Size.SMALL if run.items[span.start].inside[1:] else size
                if span != term:
                    yield Edit(size, change, run.spliced(_with_its_sign(run, span)))
                elif run.owner and run.owner.text == r"\frac" and run.items is run.owner.arguments[0]:
                    yield Edit(size, change, run.spliced(span, raw("1")))
                if (item := run.items[span.start]).text == r"\frac" and len(span) == 1:
                    above, below = item.arguments
                    kept = [] if texts(above) == ["1"] and span != term else _as_a_factor(above, span == whole)
                    change = f"take out the division by {_quoted(spell(below), 'a denominator')}"
                    yield Edit(Size.SMALL, change, run.spliced(span if kept else _with_its_sign(run, span), *kept))
            if terms[1:]:
                is_first = term.start == whole.start
                stop = term.stop + (is_first and run.items[term.stop].text == "+")
                change = f"take out {_quoted(run.text(term), 'a term')}"
                yield Edit(Size.MEDIUM, change, run.spliced(range(term.start - (not is_first), stop)))


def _with_its_sign(run: Run, factor: range) -> range:
    if factor.start and run.items[factor.start - 1].text in (r"\cdot", "/"):
        return range(factor.start - 1, factor.stop)
    return range(factor.start, factor.stop + (texts(run.items[factor.stop :][:1]) == [r"\cdot"]))


def _as_a_factor(items: Items, is_alone: bool = False) -> Items:
    return items if is_alone or not any(item.text in PLUS_MINUS for item in items) else [_bracketed(items)]


def _reciprocals(run: Run, stock: Stock) -> Iterator[Edit]:
    for whole, terms in _values(run, stock):
        for span in (span for term in terms for span in run.factors(term, stock.is_a_number)):
            items = run.items[span.start : span.stop]
            if items[0].text != r"\frac":
                new: Items = [Item(r"\frac", items[0].location, arguments=([raw("1")], _unbracketed(items)))]
            elif texts(items[0].arguments[0]) == ["1"] and len(items) == 1:
                new = _as_a_factor(items[0].arguments[1], span == whole)
            else:
                new = [replace(items[0], arguments=items[0].arguments[::-1]), *items[1:]]
            yield _replacing(run, span, spell(new), Size.MEDIUM if items[0].text in BARS else Size.SLIGHT)


def _unbracketed(items: Items) -> Items:
    return items[0].inside if texts(items) == ["("] else items


def _orders(run: Run, stock: Stock) -> Iterator[Edit]:
    """Of matrices in a product, and of two indices or arguments."""
    for term in (term for _, terms in _values(run, stock) for term in terms):
        parts = [_spaced(run.items[unit.start : unit.stop]) for unit in run.units(term)]
        movable = [at for at, part in enumerate(parts) if not stock.is_a_number(part) and part[0].text not in INFIXES]
        for source, target in ((one, other) for one in movable for other in movable if other not in (one, one - 1)):
            moved, passed = (_quoted(spell(parts[at]), "a factor") for at in (source, target))
            others = [*parts[:source], *parts[source + 1 :]]
            items = [item for part in (*others[:target], parts[source], *others[target:]) for item in part]
            change = f"move {moved} {'after' if target > source else 'before'} {passed}"
            yield Edit(Size.SMALL, change, run.spliced(term, *items))
    for first in run.sums:
        for second in (each for each in run.sums if each.start > first.start and len(run.sums) <= 4):
            one, other = (run.items[each.start : each.stop] for each in (first, second))
            change = f"exchange {_quoted(spell(one), 'an argument')} and {_quoted(spell(other), 'another')}"
            between = run.items[first.stop : second.start]
            yield Edit(Size.SMALL, change, run.spliced(range(first.start, second.stop), *other, *between, *one))


def _spaced(items: Items) -> list[Item]:
    return [replace(items[0], spaced=True), *items[1:]]


def _factors(run: Run, stock: Stock) -> Iterator[Edit]:
    """A number goes to the head of a term or of a summand, and a matrix between any two factors."""
    owner = run.owner.text if run.owner else ""
    is_below = run.owner is not None and owner == r"\frac" and run.items is run.owner.arguments[1]
    for whole, terms in () if run.script_of else _values(run, stock):
        for term in terms:
            starts = [unit.start for unit in run.units(term) if run.items[unit.start].text not in INFIXES]
            for before, at in zip([None, *starts], starts, strict=False):
                put = _putting(run, range(at, at), f"before {_quoted(run.text(range(at, term.stop)), 'a factor')}")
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
            put = _putting(run, whole, "before all terms", _bracketed(run.items[whole.start : whole.stop]))
            yield from (put(size + 1, text) for size, text in _constant(stock, is_inner=False))


def _undoing(run: Run, term: range, stock: Stock) -> set[str]:
    """The factors that would only cancel one that is there, which is better taken out."""
    factors = [run.items[span.start : span.stop] for span in run.factors(term, stock.is_a_number)]
    below = [each[0].arguments[1] for each in factors if texts(each) == [r"\frac"]]
    return {
        *(_reciprocal(spell(_unbracketed(each))) for each in factors),
        *(spell(_as_a_factor(each)) for each in below),
    }


def _by_nearness(name: str, stock: Stock) -> Size:
    return Size.SLIGHT if stock.is_near(name) else Size.SMALL


def _putting(run: Run, span: range, where: str, *kept: Item) -> Callable[[int, str], Edit]:
    following = (*kept, *run.items[span.start :])[0]
    is_scripted = any(item.text in SCRIPTS for item in run.items[span.start + 1 :][:1])
    is_a_reciprocal = following.text == r"\frac" and texts(following.inside) == ["1"] and not is_scripted

    def put(size: int, factor: str) -> Edit:
        change = f"put {_quoted(factor, 'a factor from nearby')} {where}"
        if is_a_reciprocal and not factor.startswith(r"\frac"):
            fraction = replace(following, arguments=(_unbracketed(items_of(factor)), following.arguments[1]))
            return Edit(size, change, run.spliced(range(span.start, span.start + 1), fraction))
        needs_a_dot = following.is_number or (factor[-1].isdigit() and following.text == r"\frac")
        new = [raw(factor), *[raw(r"\cdot")] * needs_a_dot, *(replace(each, spaced=True) for each in kept)]
        return Edit(size + (following.text == "1"), change, run.spliced(span, *new))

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
    return [spell(_scripted(items_of(rate), _exponent(each))) for rate in stock.rates for each in exponents]


def _exponent(text: str) -> Items:
    return items_of(f"x^{{{text}}}")[1:]


def _reciprocal(text: str) -> str:
    return rf"\frac{{1}}{{{text}}}"
