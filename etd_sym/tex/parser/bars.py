"""Pairing the bars of |x| and \\|x\\|, which look the same at both ends."""

from etd_sym.tex.parser.items import Item, Items, closed_up, ends_an_operand, holds, texts
from etd_sym.tex.parser.vocabulary import OPENING_FORMS, OTHER_EXPECTATIONS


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
