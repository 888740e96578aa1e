"""From tokens to items: brackets matched, and pure layout dropped."""

import re
from collections.abc import Sequence
from math import inf

from etd_sym.tex.parser import layout
from etd_sym.tex.parser import vocabulary as known
from etd_sym.tex.parser.bars import pair_bars, paired, with_lone_bar
from etd_sym.tex.parser.flat import DIGITS, Flat, respell
from etd_sym.tex.parser.items import (
    MATRIX,
    Aside,
    Item,
    Items,
    Place,
    closed_up,
    ends_an_operand,
    holds,
    quote,
    show,
    split,
    starts_an_operand,
    texts,
    unreadable,
    without_marks,
)
from etd_sym.tex.parser.limits import MAX_TOKENS, check_nesting
from etd_sym.tex.tokens import ReadFailure, Token

_CLOSERS = frozenset([*known.BRACKETS.values(), r"\end"])
_COLOURED_SIGN = r"(\{\\color\{[^{}]*\}|\\textcolor\{[^{}]*\}\{)[+-]"
_ENDS_A_TERM = frozenset(["", "+", "-", ",", ".", *known.RELATIONS, *known.MARKS, *_CLOSERS, r"\quad", r"\qquad"])


def nest(tokens: Sequence[Token], asides: list[Aside] | None = None) -> list[Item]:
    """`&`, `\\\\` and wide spaces are kept outside brackets, where they may set formulas apart.

    Tags and the marks on signs go to `asides`. Without that list, they are errors.
    """
    if len(tokens) > MAX_TOKENS:
        raise ReadFailure(tokens[0].location, f"the formula has more than {MAX_TOKENS:,} tokens; split it")
    return nest_items(respell(tokens), asides)


def nest_items(flat: Items, asides: list[Aside] | None = None) -> list[Item]:
    """The same for the flat items inside a \\text."""
    return _Nester(flat, asides).read_all()


class _Nester(Flat):
    def __init__(self, flat: Items, asides: list[Aside] | None):
        super().__init__(flat)
        self.asides = asides
        self.depth = 0
        self.space = 0.0  # since the last item

    def read_all(self) -> list[Item]:
        items = self._run()
        if self._peek():
            closer = self.flat[self.position]
            raise closer.failure(f"this `{closer.text}` closes nothing; remove it, or add its opening partner")
        return pair_bars(items)

    def _run(self) -> list[Item]:
        """The items up to the next closing sign."""
        items: list[Item] = []
        scripts: list[str] = []
        follows_a_relation = False
        while self._peek() and self._peek() not in _CLOSERS:
            head = self.flat[self.position]
            follows_a_sign = bool(items) and items[-1].text in known.RELATIONS
            is_on_nothing = texts(self.flat[max(self.position - 2, 0) : self.position]) == ["{", "}"]
            if head.text == "^" and is_on_nothing and (follows_a_sign or self.space > 0):
                message = "a script on `{}` has two readings, as it may belong to what follows; a transpose is A^\\top"
                items.append(unreadable(head.failure(message)))
            elif head.text == "^" and follows_a_sign:
                self._set_aside(items[-1], self._raw_argument(self._take(head)), Place.ON_A_SIGN)
                continue
            if head.text in ("^", "_") and head.text in scripts:
                message = f"a second `{head.text}` in a row has two readings; add brackets, as in (x^a)^b"
                items.append(unreadable(head.failure(message)))
            scripts = [*scripts[-2:], head.text] if head.text in known.SCRIPTS else []
            if piece := self._next():
                _join_arg(items, piece[0])
                # A whole relation in a box, a colour or braces is no factor of what stands next to it.
                is_a_relation = holds(without_marks(piece)[1:-1], known.RELATIONS)
                is_parted = (is_a_relation and ends_an_operand(items)) or (
                    follows_a_relation and starts_an_operand(piece[0])
                )
                items += [Item(known.GAP, head.location), *piece] if is_parted and piece[0].text != known.GAP else piece
                follows_a_relation = is_a_relation
        return items

    def _next(self) -> list[Item]:
        """What the next token stands for, with its arguments: nothing if it is layout."""
        head = self.flat[self.position]
        self.depth += 1
        check_nesting(self.depth, head.location)
        space, self.space = self.space, 0
        if head.text in DIGITS or self._at_decimal_point():
            items = [self._number()]
        else:
            self.position += 1
            arranged = self._layout(head)
            items = self._construct(head) if arranged is None else arranged
        self.depth -= 1
        if not items:
            self.space += space
        elif space + items[0].space >= layout.WIDE:
            return [Item(known.GAP, head.location), *items]
        else:
            items[0].space += space
        return items

    def _layout(self, head: Item) -> list[Item] | None:
        """What is left of a layout command, or None if `head` is not one."""
        if head.text in layout.SPACES:
            self.space += layout.SPACES[head.text]
        elif head.text in layout.KERNS and (length := self._skip(layout.LENGTH)):
            self.space += layout.width_of(length)
        elif head.text in layout.MEASURED_SPACES:
            self._skip(r"\*")
            self.space += layout.width_of("".join(texts(self._raw_argument(head))))
        elif head.text in layout.STACKS:
            return _stacked(self._argument(head))
        elif head.text == r"\MoveEqLeft":  # it is for the first row of a chain
            self._option(head, is_needed=False)
            return [Item(known.AND, head.location)]
        elif head.text in layout.COMMANDS:
            return self._arranged(head, layout.COMMANDS[head.text])
        elif head.text == known.LINE_BREAK:
            self._skip(rf"\*?(\[{layout.LENGTH}\])?")
            return [Item(head.text, head.location)]
        elif head.text == r"\noalign":
            if not self._skip(rf"\{{\\(vskip{layout.LENGTH}|vspace\{{{layout.LENGTH}\}}|(small|med|big)skip)\}}"):
                return self._sentence(head)
        elif head.text != r"\penalty" or not self._skip("-?[0-9]+"):
            return self._annotation(head)
        return []

    def _arranged(self, head: Item, signature: str) -> list[Item]:
        inside: list[Item] = []
        for argument in signature:
            match argument:
                case "*":
                    self._skip(r"\*")
                case "o":
                    self._option(head, is_needed=signature != "o")
                case "m":
                    self._raw_argument(head)
                case "_":
                    self.space = inf
                case "F":
                    inside += self._argument(head)
                case "B":
                    inside += self._boxed(head)
        if texts(inside) == [":"] and self._skip("="):  # \mathrel{:}=
            return [Item(":=", head.location)]
        return (self._coloured if head.text in layout.COLOURS else self._group)(head, inside)

    def _annotation(self, head: Item) -> list[Item] | None:
        """What is left of a command that sets words beside the mathematics, or None if `head` is not one."""
        if head.text in (r"\tag", r"\footnote"):
            self._skip(r"\*")
            self._set_aside(head, self._raw_argument(head))
        elif head.text == r"\eqno":
            label, self.position = self.flat[self.position :], len(self.flat)
            self._set_aside(head, label)
        elif head.text == r"\intertext":
            return self._sentence(head)
        elif head.text == r"\ArrowBetweenLines":
            self._skip(r"\*")
            if texts(self._option(head, is_needed=False)) != [r"\Downarrow"]:
                return [Item(r"\iff", head.location)]
            return [Item(text, head.location) for text in (known.LINE_BREAK, known.HENCE)]
        elif head.text in (r"\vdotswithin", r"\shortvdotswithin"):
            self._skip(r"\*")
            self._raw_argument(head)
            return [Item(r"\vdots", head.location)]
        elif head.text in layout.STRETCHED_SIGNS:
            sign = [Item(layout.STRETCHED_SIGNS[head.text], head.location)]
            self._set_aside(head, self._option(head), Place.ON_A_SIGN)
            self._set_aside(head, self._raw_argument(head), Place.ON_A_SIGN)
            return sign
        elif head.text in layout.LABELLED_SIGNS:
            return self._labelled_sign(head)
        elif head.text in layout.BRACES:
            self._option(head)
            self._option(head)
            inside = self._argument(head)
            if self._peek() == layout.BRACES[head.text]:
                self._set_aside(head, self._raw_argument(self._take(head)), Place.ON_A_BRACE)
            return self._group(head, inside)
        else:
            return None
        return []

    def _set_aside(self, head: Item, flat: Items, place: Place = Place.IN_A_TAG, leads: bool = False) -> None:
        if self.asides is None:
            raise head.failure(f"`{head.text}` has no meaning here")
        if texts([*flat[:1], *flat[-1:]]) == ["<", ">"]:  # a label in angle brackets
            return
        # Marks and tags are often words typed as mathematics, or the other way round.
        is_mathematics = holds(flat, known.RELATIONS | known.LOGIC - {":"}) and not holds(flat, ["$", r"\("])
        items = nest_items(flat) if is_mathematics else [Item(r"\text", head.location, arguments=(flat,))]
        if flat:
            self.asides.append(Aside(items, place, leads))

    def _sentence(self, head: Item) -> list[Item]:
        """Text between two rows, which ends the first. The comma holds it, as it may tell how the two are joined."""
        flat = self._raw_argument(head)
        self._set_aside(head, flat, Place.BETWEEN_CHAINS, leads=True)
        text = Item(r"\text", head.location, arguments=(flat,))
        return [Item(",", head.location, arguments=([text],)), Item(known.LINE_BREAK, head.location)]

    def _construct(self, head: Item) -> list[Item]:
        if head.text == "{":
            group = self._coloured if self._peek() == r"\color" else self._group
            return group(head, self._braced(head))
        if head.text in known.BRACKETS:
            return [self._bracket(head)]
        if head.text == r"\begin":
            return self._environment(head)
        if head.text == r"\text":
            self._skip(r"\*")
            return self._text(head, self._raw_argument(head))
        if head.text in known.REFERENCES:
            self._option(head)
            self._option(head)
            return [Item(r"\ref", head.location, head.spaced, (self._raw_argument(head),))]
        if head.text in known.GLOSSARY_NAMES:
            return [Item(head.text, head.location, head.spaced, (self._raw_argument(head),))]
        if head.text == r"\sqrt" and self._peek() == "[":
            return [unreadable(head.failure("only square roots are supported, not `\\sqrt[...]`"))]
        if head.text == r"\frac":
            self._skip(r"\[[lr]\]")
        count = known.ARGUMENT_COUNTS.get(head.text, 0)
        arguments = [closed_up(self._argument(head, last=number == count - 1)) for number in range(count)]
        if head.text == "^" and arguments[0][:1] and arguments[0][0].text == "'":
            primes = [item for item in arguments[0] if item.text == "'"]
            rest = arguments[0][len(primes) :]
            if not holds(rest, "'"):
                return [*primes, Item("^", head.location, arguments=(rest,))] if rest else primes
        return [Item(head.text, head.location, head.spaced, tuple(arguments))]

    def _text(self, head: Item, inside: Items) -> list[Item]:
        """Text that holds no word is the space, the punctuation or the mathematics that it prints."""
        if function := known.NAMED_FUNCTIONS.get(show(inside)):
            return [Item(function, head.location, head.spaced)]
        spelled = "".join(item.text for item in inside if item.text not in layout.SPACES)
        if (word := spelled.replace("\\", "").lower()) in ("argmax", "argmin"):
            return [Item("\\" + word, head.location, head.spaced)]
        if _is_one_formula(inside):
            return self._group(head, nest_items(inside[1:-1], self.asides))
        if spelled in (",", ".", ";"):
            return [Item(spelled, head.location)]
        if not any(map(str.isalnum, spelled.partition("\\")[0])) and self._is_blank(inside):
            return []
        return [Item(r"\text", head.location, head.spaced, (inside,))]

    def _is_blank(self, flat: Items) -> bool:
        """Whether text prints only space, which then counts."""
        if any(item.text in (r"\text", r"\tag") for item in flat):
            return False
        inner = _Nester(flat, None)
        try:
            if inner.read_all():
                return False
        except ReadFailure:
            return False
        self.space += inner.space + layout.SPACES["\\ "] * self.flat[self.position - 1].spaced
        return True

    def _boxed(self, head: Item) -> list[Item]:
        """The formula in `\\scalebox{0.9}{$...$}` and its kin."""
        inside = self._raw_argument(head)
        if _is_one_formula(inside):
            return nest_items(inside[1:-1], self.asides)
        if self._is_blank(inside):
            self.space = inf
            return []
        if len(inside) == 1:
            raise head.failure(f"`{head.text}` is read only around words, or around one whole `$...$`")
        return [Item(r"\text", head.location, head.spaced, (inside,))]

    def _coloured(self, head: Item, inside: list[Item]) -> list[Item]:
        """A term is often coloured together with its sign."""
        has_sign = texts(without_marks(inside)[:1]) in (["+"], ["-"])
        is_whole_term = self._peek() in _ENDS_A_TERM or re.match(_COLOURED_SIGN, self._ahead())
        return inside if has_sign and is_whole_term else self._group(head, inside)

    def _argument(self, owner: Item, last: bool = True) -> list[Item]:
        if self._peek() in _CLOSERS or self._peek() in known.MARKS or self._peek() in ("", "^", "_"):
            raise owner.failure(f"`{owner.text}` lacks an argument; put it in braces after it")
        if self._peek() == "{":
            return self._braced(self._take(owner), is_script=owner.text in known.SCRIPTS)
        if self._peek() in known.BRACKETS:
            raise owner.failure(f"`{owner.text}` takes only the `{self._peek()}` after it; put the argument in braces")
        if self._peek() not in DIGITS:
            return self._next()
        digit = self._take(owner)
        if last and self._number_goes_on():
            rest = self._number().text
            message = (
                f"`{owner.text}{digit.text}{rest}` has two readings, as LaTeX takes one digit only; "
                f"write {owner.text}{{{digit.text}{rest}}} or {owner.text}{{{digit.text}}} \\cdot {rest}"
            )
            return [unreadable(digit.failure(message))]
        return [Item(digit.text, digit.location, digit.spaced)]

    def _braced(self, opening: Item, is_script: bool = False) -> list[Item]:
        font = known.FONT_SWITCHES.get(self._peek())
        if font is None:
            inside = self._until(opening, "}")
            return paired(with_lone_bar(inside) if is_script else inside)
        switch = Item(font, self._take(opening).location)
        if font == r"\text":
            return self._text(switch, self._raw_until(opening, "}"))
        return [Item(font, switch.location, arguments=(closed_up(self._until(opening, "}")),))]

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
        inside = self._until(opening, closer, *others)
        if is_doubled and len(inside) == 1:  # \left|\left| x \right|\right|
            return Item(r"\lVert", opening.location, opening.spaced, inside[0].arguments)
        found = self._peek(-1)
        if found != closer and not holds(inside, ","):
            raise opening.failure(f"this `{opening.text}` is closed by `{found}`; write `{closer}`")
        if opening.text in ("(", "[", r"\{"):
            inside = with_lone_bar(inside)
        text = opening.text if found == closer else opening.text + found
        return Item(text, opening.location, opening.spaced, (closed_up(paired(inside), in_brackets=True),))

    def _group(self, opening: Item, inside: list[Item]) -> list[Item]:
        """Braces are invisible in print, so they are dropped unless they would change the reading."""
        visible = without_marks(inside)
        is_one_thing = all(item.text in known.SCRIPTS for item in visible[1:]) and texts(visible) != [","]
        is_loose = self._peek() not in known.SCRIPTS and not holds(visible, ("+", "-", ",", *known.BINDERS))
        if is_one_thing or is_loose or holds(visible, known.RELATIONS):
            return inside
        before, after = ([end] if end.text in known.MARKS else [] for end in (inside[0], inside[-1]))
        return [*before, Item("{", opening.location, opening.spaced, (closed_up(inside),)), *after]

    def _labelled_sign(self, head: Item) -> list[Item]:
        label = self._raw_argument(head)
        sign = without_marks(self._argument(head))
        takes_a_range = len(sign) == 1 and (sign[0].text in known.BINDERS or str(sign[0]) in known.EXPECTATIONS)
        if takes_a_range and head.text == r"\underset":
            return [*sign, Item("_", head.location, arguments=(closed_up(nest_items(label)),))]
        if len(sign) == 1 and (sign[0].text in known.RELATIONS | known.LOGIC or sign[0].text == known.ARROW):
            self._set_aside(head, label, Place.ON_A_SIGN)
            return [Item(sign[0].text, head.location)]
        message = f"`{head.text}` is read only as a label on a relation sign, not on {quote(sign)}"
        if holds(sign, known.RELATIONS | known.LOGIC):
            raise head.failure(message)
        return [unreadable(head.failure(message))]

    def _environment(self, head: Item) -> list[Item]:
        before = self.flat[self.position - 2].text if self.position > 1 else ""
        written = "".join(texts(self._raw_argument(head)))
        name = written.removesuffix("*")
        is_matrix = name in known.MATRIX_ENVIRONMENTS or (
            name in known.BARE_MATRIX_ENVIRONMENTS and before in ("(", "[")
        )
        if name != written or name in known.LAYOUT_ENVIRONMENTS - {"split"}:
            self._skip(rf"(\[[tbclr]\])?(\[{layout.LENGTH}\])?")
        if name in ("array", "alignedat", "subarray"):
            self._raw_argument(head)
        inside = self._until(head, r"\end")
        if "".join(texts(self._raw_argument(head))) != written:
            raise head.failure(f"`\\begin{{{written}}}` is never closed; add `\\end{{{written}}}`")
        if name == "multlined":  # all its rows are one chain, which an indent says
            inside = [new for item in inside for new in (item, *[Item(known.GAP, item.location)] * _is_a_break(item))]
        if name == "subarray":
            return _stacked(inside)
        if is_matrix:
            return [Item(MATRIX, head.location, head.spaced, (inside,))]
        if name not in known.LAYOUT_ENVIRONMENTS:
            message = f"the environment `{name}` is not supported; matrices are pmatrix or bmatrix"
        elif name == "array" and not holds(inside, known.RELATIONS):
            message = "this `array` is neither a chain of relations nor a matrix in brackets; use pmatrix"
        elif holds(inside, known.RELATIONS):  # a block of relations is no factor of what stands next to it
            self.space = inf
            return inside if before in ("", "{", known.LINE_BREAK) else [Item(known.GAP, head.location), *inside]
        else:
            return inside
        return [unreadable(head.failure(message))]


def _is_a_break(item: Item) -> bool:
    return item.text == known.LINE_BREAK


def _stacked(items: Items) -> list[Item]:
    """The rows, with one comma between them."""
    rows = [row[:-1] if texts(row[-1:]) == [","] else row for row in split(items, known.LINE_BREAK)]
    return [item for row in rows if row for item in (Item(",", row[0].location), *row)][1:]


def _join_arg(before: list[Item], item: Item) -> None:
    """Makes one sign of \\arg and \\max. An \\in before that says what = does."""
    if before and item.text in (r"\max", r"\min") and str(before[-1]).lower() in (r"\arg", r"\text{arg}"):
        item.text, item.location = r"\arg" + item.text[1:], before.pop().location
    for sign in without_marks(before)[-1:] if item.text in known.ARGUMENTS else ():
        sign.text = "=" if sign.text == r"\in" else sign.text


def _is_one_formula(flat: Items) -> bool:
    return [at for at, item in enumerate(flat) if item.text in ("$", r"\(", r"\)")] == [0, len(flat) - 1]
