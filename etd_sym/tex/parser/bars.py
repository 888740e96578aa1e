"""Pairing the bars of |x| and \\|x\\|, which look the same at both ends."""

from etd_sym.tex.parser.items import Item, Items, closed_up, ends_an_operand, holds, texts, unreadable
from etd_sym.tex.parser.vocabulary import OPENING_FORMS, OTHER_EXPECTATIONS
from etd_sym.tex.tokens import ReadFailure


def is_bar(item: Item) -> bool:
    """A bar keeps its size in its text, as in `\\big|`, and pairs only with one of that size."""
    return item.text.endswith("|")


def pair_bars(items: Items) -> list[Item]:
    """A bar closes the open one if a complete operand stands before it, and opens another otherwise."""
    open_bars: list[Item] = []
    levels: list[list[Item]] = [[]]
    for item in items:
        if not is_bar(item):
            levels[-1].append(item)
        elif open_bars and open_bars[-1].text == item.text and ends_an_operand(levels[-1]):
            inside = closed_up(levels.pop())
            levels[-1].append(_pair(open_bars.pop(), inside, item, levels[-1]))
        else:
            open_bars.append(item)
            levels.append([])
    if open_bars:
        bar = open_bars[-1]
        advice = "where bars are nested, write \\left| and \\right|"
        if ends_an_operand(levels[-2]) and not holds(levels[-2], "="):
            advice += f". If a condition follows it: {OTHER_EXPECTATIONS}"
        raise bar.failure(f"this `{bar.text}` has no partner; {advice}")
    return levels[0]


def _pair(opening: Item, inside: Items, closing: Item, before: Items) -> Item:
    form = OPENING_FORMS[r"\|" if opening.text.endswith(r"\|") else "|"]
    if inside[0].text in ("+", "-") and ends_an_operand(before) and form in texts(before):
        # |2|a| - |b|| could be |2| a |-|b||.
        raise opening.failure("these bars can be paired in two ways; write \\left| and \\right|")
    if form == r"\lvert" and texts(inside) == [form] and not inside[0].spaced and not closing.spaced:
        return Item(r"\lVert", opening.location, opening.spaced, inside[0].arguments)  # ||x||
    return Item(form, opening.location, opening.spaced, (inside,))


def with_lone_bar(items: Items) -> list[Item]:
    """As in P(s' | s) and D(p \\| q), where it parts two things."""
    bars = [position for position, item in enumerate(items) if is_bar(item)]
    if len(single := [at for at in bars if not items[at].text.endswith(r"\|")]) == 1 and len(bars) % 2:
        bars = single if bars.index(single[0]) % 2 == 0 else bars  # beside norms, as in E[\|x\| | S_t = s]
    is_double = len(bars) == 2 and texts(items[bars[0] : bars[0] + 2]) == ["|", "|"]
    if len(bars) != 1 and not is_double:
        return list(items)
    text = r"\parallel" if is_double or items[bars[0]].text.endswith(r"\|") else r"\mid"
    return [*items[: bars[0]], Item(text, items[bars[0]].location), *items[bars[-1] + 1 :]]


def paired(items: Items) -> list[Item]:
    try:
        return pair_bars(items)
    except ReadFailure as failure:
        return [unreadable(failure)]
