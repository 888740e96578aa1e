"""From tokens to items: one spelling for each thing, brackets matched, and pure layout dropped."""

import re
from collections.abc import Sequence
from string import digits

from etd_sym.tex.parser import vocabulary as known
from etd_sym.tex.parser.bars import is_bar, pair_bars
from etd_sym.tex.parser.items import MATRIX, Item, Items, holds, quote, show, texts, without_marks
from etd_sym.tex.parser.limits import MAX_DIGITS, MAX_TOKENS, check_nesting
from etd_sym.tex.parser.prose import refuse_restriction, words_of
from etd_sym.tex.tokens import ReadFailure, Token

_CLOSERS = frozenset([*known.BRACKETS.values(), r"\end"])
_DIGITS = frozenset(digits)
_LENGTH = r"-?[0-9.]+(pt|mm|cm|em|ex|in|mu|\\jot|\\baselineskip)"
_COLOURED_SIGN = r"(\{\\color\{[^{}]*\}|\\textcolor\{[^{}]*\}\{)[+-]"
_ENDS_A_TERM = frozenset(["", "+", "-", ",", ".", *known.RELATIONS, *known.MARKS, *_CLOSERS])


def nest(tokens: Sequence[Token]) -> list[Item]:
    """`&`, `\\\\` and wide spaces are kept outside brackets, where they may set formulas apart."""
    if len(tokens) > MAX_TOKENS:
        raise ReadFailure(tokens[0].location, f"the formula has more than {MAX_TOKENS:,} tokens; split it")
    return nest_items(_respell(tokens))


def nest_items(flat: Items) -> list[Item]:
    """The same for the flat items inside a \\text."""
    return _Nester(list(flat)).read_all()


def _respell(tokens: Sequence[Token]) -> list[Item]:
    """One flat item for each sign. \\left and its kin are gone, and tell which way a bar faces."""
    items: list[Item] = []
    for token in tokens:
        item = Item(known.SPELLINGS.get(token.text, token.text), token.location, token.space_before)
        merged = _merge(items[-1].text, item.text) if items else None
        if merged is None:
            items.append(item)
        elif merged:
            items[-1].text = merged
        else:
            items.pop()
    return items


def _merge(first: str, second: str) -> str | None:
    """The one sign that two tokens make, which is "" for `\\left.`, or None if they make none."""
    if first in known.OPENING_SIZES:
        return "" if second == "." else known.OPENING_FORMS.get(second, second)
    if first in known.CLOSING_SIZES:
        return "" if second == "." else known.CLOSING_FORMS.get(second, second)
    if first in known.PLAIN_SIZES:
        return first + second if second in ("|", r"\|") else second
    if first == r"\mathop" and second == ":":
        return second
    return known.PAIRED_SPELLINGS.get((first, second))


class _Nester:
    def __init__(self, flat: list[Item]):
        self.flat = flat
        self.position = 0
        self.depth = 0

    def read_all(self) -> list[Item]:
        items = self._run()
        if self._peek():
            closer = self.flat[self.position]
            raise closer.failure(f"this `{closer.text}` closes nothing; remove it, or add its opening partner")
        return pair_bars(items)

    def _peek(self, offset: int = 0) -> str:
        position = self.position + offset
        return self.flat[position].text if position < len(self.flat) else ""

    def _take(self, owner: Item) -> Item:
        if not self._peek():
            raise owner.failure(f"the formula ends before `{owner.text}` is complete")
        self.position += 1
        return self.flat[self.position - 1]

    def _run(self) -> list[Item]:
        """The items up to the next closing sign."""
        items: list[Item] = []
        scripts: list[str] = []
        while self._peek() and self._peek() not in _CLOSERS:
            head = self.flat[self.position]
            if head.text in ("^", "_") and head.text in scripts:
                raise head.failure(f"a second `{head.text}` in a row has two readings; add brackets, as in (x^a)^b")
            scripts = [*scripts[-2:], head.text] if head.text in known.SCRIPTS else []
            read = self._next()
            if head.text == "^" and items and items[-1].text in known.RELATIONS:
                _check_label(read)
            else:
                items += read
        return items

    def _next(self) -> list[Item]:
        """What the next token stands for, with its arguments: nothing if it is layout."""
        head = self.flat[self.position]
        self.depth += 1
        check_nesting(self.depth, head.location)
        if head.text in _DIGITS or self._at_decimal_point():
            items = [self._number()]
        else:
            self.position += 1
            layout = self._layout(head)
            items = self._construct(head) if layout is None else layout
        self.depth -= 1
        return items

    def _at_decimal_point(self) -> bool:
        return self._peek() == "." and self._peek(1) in _DIGITS and not self.flat[self.position + 1].spaced

    def _number_goes_on(self) -> bool:
        return (self._peek() in _DIGITS or self._at_decimal_point()) and not self.flat[self.position].spaced

    def _number(self) -> Item:
        first = self._take(self.flat[self.position])
        text = first.text
        while self._number_goes_on():
            text += self._take(first).text
        if len(text) > MAX_DIGITS:
            raise first.failure(f"this number has more than {MAX_DIGITS} digits")
        return Item(text, first.location, first.spaced)

    def _layout(self, head: Item) -> list[Item] | None:
        """What is left of a layout command, or None if `head` is not one."""
        gap = Item(r"\quad", head.location)
        if head.text in known.INVISIBLE:
            return []
        if head.text in known.THIN_SPACES:
            before_number = head.text != r"\," and re.match(r"\([0-9]+\)", self._ahead())
            return [gap] if before_number or self._peek() in known.THIN_SPACES else []
        if head.text in known.KERNS and self._skip(_LENGTH):
            return [] if head.text in (r"\mkern", r"\mskip") else [gap]
        if head.text == r"\tag":
            self._skip_star()
            refuse_restriction(words_of(self._raw_argument(head)), head)
            return []
        if head.text == r"\addtocounter":
            self._raw_argument(head)
            self._raw_argument(head)
            return []
        if head.text in known.INVISIBLE_WITH_ARGUMENT or head.text == r"\hspace":
            self._skip_star()
            self._raw_argument(head)
            return [gap] if head.text == r"\hspace" else []
        if head.text == known.LINE_BREAK:
            self._skip_star()
            self._skip(rf"\[{_LENGTH}\]")
            return [head]
        if head.text in known.LABELLED_SIGNS:
            return self._labelled_sign(head)
        if head.text in (r"\textcolor", r"\mathcolor"):
            self._skip(r"\[[A-Za-z]+\]")
            self._raw_argument(head)
            return self._coloured(head, self._argument(head))
        if head.text in known.BOXES:
            return self._group(head, self._boxed_formula(head))
        if head.text == r"\mathrel" and self._skip(r"\{:\}="):
            return [Item(":=", head.location)]
        if head.text in known.WRAPPERS:
            return self._group(head, self._argument(head))
        if head.text in (r"\underbrace", r"\overbrace"):
            inside = self._argument(head)
            if self._peek() == ("_" if head.text == r"\underbrace" else "^"):
                self._raw_argument(self._take(head))
            return self._group(head, inside)
        return None

    def _construct(self, head: Item) -> list[Item]:
        if head.text == "{":
            group = self._coloured if self._peek() == r"\color" else self._group
            return group(head, self._braced(head))
        if head.text in known.BRACKETS:
            return [self._bracket(head)]
        if head.text == r"\begin":
            return self._environment(head)
        if head.text in (r"\text", r"\intertext"):
            self._skip_star()
            return [_text(head, self._raw_argument(head))]
        if head.text in known.REFERENCES:
            return [Item(r"\ref", head.location, head.spaced, (self._raw_argument(head),))]
        if head.text == r"\sqrt" and self._peek() == "[":
            raise head.failure("only square roots are supported, not `\\sqrt[...]`")
        count = known.ARGUMENT_COUNTS.get(head.text, 0)
        arguments = [without_marks(self._argument(head, last=number == count - 1)) for number in range(count)]
        if head.text == "^" and arguments[0][:1] and arguments[0][0].text == "'":
            primes = [item for item in arguments[0] if item.text == "'"]
            rest = arguments[0][len(primes) :]
            if not holds(rest, "'"):
                return [*primes, Item("^", head.location, arguments=(rest,))] if rest else primes
        return [Item(head.text, head.location, head.spaced, tuple(arguments))]

    def _skip_star(self) -> None:
        if self._peek() == "*":
            self.position += 1

    def _ahead(self, count: int = 12) -> str:
        return "".join(texts(self.flat[self.position : self.position + count]))

    def _skip(self, pattern: str) -> bool:
        match = re.match(pattern, self._ahead())
        left = match.end() if match else 0
        while left > 0:
            left -= len(self._peek())
            self.position += 1
        return bool(match)

    def _boxed_formula(self, head: Item) -> list[Item]:
        """The formula in `\\scalebox{0.9}{$...$}` and its kin."""
        for _ in range(known.BOXES[head.text]):
            self._raw_argument(head)
        inside = self._argument(head)
        if [at for at, item in enumerate(inside) if item.text == "$"] != [0, len(inside) - 1]:
            raise head.failure(f"`{head.text}` is read only around one whole `$...$`")
        return inside[1:-1]

    def _coloured(self, head: Item, inside: list[Item]) -> list[Item]:
        """A term is often coloured together with its sign."""
        has_sign = texts(without_marks(inside)[:1]) in (["+"], ["-"])
        is_whole_term = self._peek() in _ENDS_A_TERM or re.match(_COLOURED_SIGN, self._ahead(24))
        return inside if has_sign and is_whole_term else self._group(head, inside)

    def _raw_argument(self, owner: Item) -> list[Item]:
        """An argument that is not mathematics, and whose brackets need not match."""
        first = self._take(owner)
        if first.text == r"\text" and self._peek() == "{":
            first = self._take(owner)
        return self._raw_until_brace(first) if first.text == "{" else [first]

    def _raw_until_brace(self, opening: Item) -> list[Item]:
        start, depth = self.position, 1
        while depth:
            depth += {"{": 1, "}": -1}.get(self._take(opening).text, 0)
        return self.flat[start : self.position - 1]

    def _argument(self, owner: Item, last: bool = True) -> list[Item]:
        if self._peek() in _CLOSERS or self._peek() in known.MARKS or self._peek() in ("", "^", "_"):
            raise owner.failure(f"`{owner.text}` lacks an argument; put it in braces after it")
        if self._peek() == "{":
            return self._braced(self._take(owner))
        if self._peek() in known.BRACKETS:
            raise owner.failure(f"`{owner.text}` takes only the `{self._peek()}` after it; put the argument in braces")
        if self._peek() not in _DIGITS:
            return self._next()
        digit = self._take(owner)
        if last and self._number_goes_on():
            rest = self._number().text
            raise digit.failure(
                f"`{owner.text}{digit.text}{rest}` has two readings, as LaTeX takes one digit only; "
                f"write {owner.text}{{{digit.text}{rest}}} or {owner.text}{{{digit.text}}} \\cdot {rest}"
            )
        return [digit]

    def _braced(self, opening: Item) -> list[Item]:
        font = known.FONT_SWITCHES.get(self._peek())
        if font is None:
            return pair_bars(self._until(opening, "}"))
        switch = Item(font, self._take(opening).location)
        if font == r"\text":
            return [_text(switch, self._raw_until_brace(opening))]
        return [Item(font, switch.location, arguments=(without_marks(self._until(opening, "}")),))]

    def _until(self, opening: Item, *closers: str) -> list[Item]:
        inside = self._run()
        if self._peek() not in closers:
            found = f" before `{self._peek()}`" if self._peek() else ""
            raise opening.failure(f"this `{opening.text}` is never closed; add `{closers[0]}`{found}")
        self.position += 1
        return inside

    def _bracket(self, opening: Item) -> Item:
        closer = known.BRACKETS[opening.text]
        others = (")", "]") if opening.text in ("(", "[") else ()
        is_doubled = opening.text == self._peek() == r"\lvert" and not self.flat[self.position].spaced
        inside = without_marks(self._until(opening, closer, *others))
        if is_doubled and len(inside) == 1:  # \left|\left| x \right|\right|
            return Item(r"\lVert", opening.location, opening.spaced, inside[0].arguments)
        found = self._peek(-1)
        if found != closer and not holds(inside, ","):
            raise opening.failure(f"this `{opening.text}` is closed by `{found}`; write `{closer}`")
        bars = [item for item in inside if is_bar(item)]
        if opening.text == "(" and len(bars) == 1 and not bars[0].text.endswith(r"\|"):
            bars[0].text = r"\mid"
        text = opening.text if found == closer else opening.text + found
        return Item(text, opening.location, opening.spaced, (pair_bars(inside),))

    def _group(self, opening: Item, inside: list[Item]) -> list[Item]:
        """Braces are invisible in print, so they are dropped unless they would change the reading."""
        visible = without_marks(inside)
        is_one_thing = all(item.text in known.SCRIPTS for item in visible[1:]) and texts(visible) != [","]
        is_loose = self._peek() not in known.SCRIPTS and not holds(visible, ("+", "-", ",", *known.BINDERS))
        if is_one_thing or is_loose or holds(visible, known.RELATIONS):
            return inside
        return [Item("{", opening.location, opening.spaced, (visible,))]

    def _labelled_sign(self, head: Item) -> list[Item]:
        label = self._raw_argument(head)
        _check_label(label)
        refuse_restriction(words_of(label), head)
        sign = without_marks(self._argument(head))
        if len(sign) != 1 or sign[0].text not in known.RELATIONS | {r"\Rightarrow"}:
            raise head.failure(f"`{head.text}` is read only as a label on a relation sign, not on {quote(sign)}")
        return [Item(sign[0].text, head.location)]

    def _environment(self, head: Item) -> list[Item]:
        name = "".join(texts(self._raw_argument(head)))
        before = self.flat[self.position - len(name) - 4].text if self.position > len(name) + 3 else ""
        is_matrix = name in known.MATRIX_ENVIRONMENTS or (
            name in known.BARE_MATRIX_ENVIRONMENTS and before in ("(", "[")
        )
        if not is_matrix and name not in known.LAYOUT_ENVIRONMENTS:
            raise head.failure(f"the environment `{name}` is not supported; matrices are pmatrix or bmatrix")
        if name in known.LAYOUT_ENVIRONMENTS - {"split"}:
            self._skip(r"\[[tbc]\]")
        if name in ("array", "alignedat"):
            self._raw_argument(head)
        inside = self._until(head, r"\end")
        if "".join(texts(self._raw_argument(head))) != name:
            raise head.failure(f"`\\begin{{{name}}}` is never closed; add `\\end{{{name}}}`")
        if is_matrix:
            return [Item(MATRIX, head.location, head.spaced, (inside,))]
        if name == "array" and not holds(inside, known.RELATIONS):
            raise head.failure("this `array` is neither a chain of relations nor a matrix in brackets; use pmatrix")
        return inside


def _text(head: Item, inside: Items) -> Item:
    function = known.NAMED_FUNCTIONS.get(show(inside))
    if function:
        return Item(function, head.location, head.spaced)
    return Item(head.text, head.location, head.spaced, (inside,))


def _check_label(label: Items) -> None:
    for item in label:
        if item.text == r"\to":
            raise item.failure("a limit in the label of a sign is not read; write \\lim_{\\epsilon \\to 0}")
        _check_label(item.inside)
