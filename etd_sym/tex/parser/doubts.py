"""Products and sums that an author may not mean as such.

Where the manual fixes the reading, a doubt is a warning. Where nobody writes a product so, it is an error.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from etd_sym.terms import (
    ACTIONS,
    SCALAR,
    Add,
    Apply,
    At,
    Attains,
    Builtin,
    Call,
    Defined,
    Divide,
    Entry,
    Expectation,
    Function,
    Identity,
    Index,
    MatrixLiteral,
    Multiply,
    Norm,
    Number,
    Ones,
    Point,
    Power,
    Raised,
    Reduce,
    Relation,
    SizeOf,
    Spectral,
    Subtract,
    Symbol,
    Term,
    Transpose,
    Zero,
    children,
    free_indices,
    free_symbols,
    ranging_indices,
    sizes_in,
    substitute,
    subterms,
    symbols_in,
)
from etd_sym.terms.matrices import TRACE, as_ordered
from etd_sym.tex.linear import linear_form
from etd_sym.tex.names import Name, as_name, is_singled_out
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.items import (
    Cursor,
    Item,
    Items,
    ends_an_operand,
    holds,
    quote,
    show,
    starts_an_operand,
    texts,
    whole_number,
)
from etd_sym.tex.parser.layout import MEDIUM
from etd_sym.tex.parser.vocabulary import BINDERS, PLAIN_ORDERS, REFUSED, SCRIPTS, WORDS_IN_ITALICS, words
from etd_sym.tex.parser.wording import is_bracketed_number, is_label
from etd_sym.tex.patterns import units

# The letters that are commonly functions. Before a bracket, any other is as likely a coefficient.
_OF_A_NUMBER = words(r"f g h o E F J O \Theta \Omega \sigma \phi \varphi \psi \ell \Gamma")
_OF_A_MATRIX = words(r"\rho \sigma \kappa \lambda")


def written_parts(*terms: Term) -> list[Term]:
    """The subterms, but for those that only say what built-in notation means."""
    return subterms(*terms, parts=lambda term: term.arguments if isinstance(term, Builtin) else children(term))


def as_written(relation: Relation) -> Relation:
    """For a look at its sides alone: one in the semidefinite order gets its matrices back."""
    ordered = as_ordered(relation)
    return Relation(ordered.left, relation.sign, ordered.right) if ordered else relation


def check_neighbours(previous: Part, cursor: Cursor, environment: Environment) -> None:
    """For two factors with no sign between them, before the second is read."""
    last, item = previous.items[-1], cursor.current
    if last.is_number and item.is_number:
        raise item.failure(f"`{last} {item}` has two readings; write one number, or {last} \\cdot {item}")
    if last.is_number and item.text == r"\frac" and all(whole_number(part) for part in item.arguments):
        raise last.failure(f"{quote([last, item])} has two readings; write {last} + {item} or {last} \\cdot {item}")
    is_a_lost_script = item.is_number and not item.spaced and item.space <= 0 and last.text not in (*SCRIPTS, r"\frac")
    is_scientific = last.is_number and item.text == "e" and re.match(r"e[-+]?[0-9]", _touching(cursor)) is not None
    if is_a_lost_script or is_scientific:
        message = f"{quote([last, item])} is read as a product; write \\cdot, or a script with _ or ^"
        environment.warn(item, message)
    is_refused = str(previous.items[0]) in REFUSED and as_name(previous.items) not in environment.scope.table_names()
    is_a_matrix = len(previous.term.shape.axes) == 2 and item.text not in ("[", r"\{")  # \mathbf{E} may name one
    if is_refused and not is_a_matrix and all(each.text in SCRIPTS for each in previous.items[1:]):
        raise previous.failure(f"`{previous.items[0]}` is no factor: {REFUSED[str(previous.items[0])]}")
    for label, is_at_an_end in ((item, not cursor.peek(1)), (last, cursor.position == 1)):
        message = f"{quote([label])} could be a label or a factor; write \\tag{{...}} or \\cdot"
        if is_bracketed_number(label) and (is_at_an_end or label.text == "["):
            if item.space > 0 or label.text == "[":
                raise label.failure(message)
            if item.spaced and not (last.is_number or last.text == r"\frac"):
                environment.warn(label, f"{message}. It is read as a factor")
        elif is_at_an_end and is_label(label, ()):  # such as (a) or (2b), where the letter is declared
            if item.space >= MEDIUM:
                raise label.failure(message)
            if item.space > 0 or (label is last and item.spaced and as_name(label.inside)):
                environment.warn(label, f"{message}. It is read as a factor")


def _touching(cursor: Cursor) -> str:
    """The next few items, as far as they are typed with no space between them."""
    ahead = cursor.items[cursor.position : cursor.position + 5]
    return "".join(texts([ahead[0], *takewhile(lambda item: not item.spaced, ahead[1:])]))


def check_comma(before: Items, after: Items, comma: Item | None, environment: Environment) -> None:
    if not (comma and comma.text == "," and before and after and before[-1].is_number and after[0].is_number):
        return
    if not after[0].spaced and after[0].location == replace(comma.location, column=comma.location.column + 1):
        environment.warn(comma, "this comma between digits starts a new chain; a decimal is written 0.5")


def check_row(inside: Items, environment: Environment) -> None:
    """(x \\; y) and (1 \\; -1) may be rows, whose entries only a space parts."""
    for position, item in enumerate(inside):
        is_signed = item.text == "-" and not any(each.space for each in inside[position + 1 : position + 2])
        is_apart = item.space >= MEDIUM and ends_an_operand(inside[:position])
        if is_apart and (is_signed or starts_an_operand(item)) and not holds(inside, {"+", *BINDERS}):
            environment.warn(item, f"{quote(inside)} is read as one term; part the entries of a row by commas or &")
            return


def check_term(term: Part, environment: Environment) -> None:
    """In (1) + (2) and (a) \\le x, the brackets have no use but to make a label."""
    first = term.items[0]
    if len(term.items) == 1 and is_label(first, ()) and (is_bracketed_number(first) or show(first.inside).isalpha()):
        environment.warn(first, f"{quote([first])} is read as a value, and not as a label; leave the brackets out")


def check_spelling(cursor: Cursor) -> None:
    """Where m, a and x are declared, `max` is still no product."""
    ahead = cursor.items[cursor.position : cursor.position + 5]
    letters = takewhile(lambda item: len(item.text) == 1 and item.text.isalpha() and not item.spaced, ahead[1:])
    if (word := ahead[0].text + "".join(texts(list(letters)))) in WORDS_IN_ITALICS:
        raise ahead[0].failure(f"`{word}` is no product of letters; write \\{word} or \\text{{{word}}}")


def _check_reach_of_trace(previous: Part, factor: Part) -> None:
    """In tr (A - B)^T (A - B) the brackets may be only those of a sum, and the trace may take both factors."""
    is_transposed = isinstance(previous.term, Transpose)
    trace = previous.term.operand if isinstance(previous.term, Transpose) else previous.term
    if not isinstance(trace, Builtin) or trace.name != TRACE or previous.items[0].text in ("(", "[", r"\{"):
        return
    (matrix,) = trace.arguments
    could_go_on = len(factor.term.shape.axes) == 2 and not isinstance(factor.term, Identity)
    if could_go_on and (is_transposed or isinstance(matrix, Add | Subtract)):
        raise previous.failure(
            "it is not clear how far this trace reaches; put one bracket round all that it takes, "
            "or write \\cdot after it"
        )


def check_application(previous: Part, factor: Part, environment: Environment) -> None:
    """For a name, or a power of one, that stands right before a bracket, as a function would."""
    name, bracket = as_name(previous.items), factor.items[0]
    if bracket.text in ("(", "[") and environment.shows_a_time(bracket.inside) and not factor.items[1:]:
        is_bare = as_name(bracket.inside) is not None
        is_a_position = linear_form(factor.term) is not None and previous.term.shape != SCALAR and not bracket.spaced
        if (is_bare and (name or previous.term.shape != SCALAR)) or (is_a_position and name):
            raise bracket.failure(
                f"{quote([*previous.items, bracket])} has two readings: a time picks no entry, and a sequence is "
                "declared with `let`. For a product write \\cdot"
            )
    _check_reach_of_trace(previous, factor)
    head = previous.term.base if isinstance(previous.term, Power) else previous.term
    if name is None or bracket.text not in ("(", "[", r"\{") or not isinstance(head, Symbol | Defined):
        return
    is_of_a_matrix = len(factor.term.shape.axes) == 2 and previous.term == head and head.shape == SCALAR
    is_spectral = is_of_a_matrix and name.letter in _OF_A_MATRIX and (name.letter != r"\lambda" or bool(name.subscript))
    if is_spectral and any(end in name.subscript for end in ("min", "max")):
        raise previous.failure(f"`{name}` is no factor before a bracketed matrix; for a product write \\cdot")
    is_applied = _needs_no_bracket(head, factor) or _is_like_a_function(previous, head, factor)
    if is_spectral or (is_applied and SCALAR in (head.shape, factor.term.shape)):
        is_a_radius = is_spectral and name == Name(r"\rho")
        advice = "the spectral radius give the number another name" if is_a_radius else "a function use `define`"
        environment.warn(
            bracket,
            f"{quote([*previous.items, bracket])} is read as a product, since `{name}` is no operator; "
            f"for {advice}, and for a product write \\cdot",
        )


def _needs_no_bracket(head: Term, factor: Part) -> bool:
    bracket, *rest = factor.items
    if as_name(bracket.inside) is not None:
        return True
    is_one_term = isinstance(head, Defined) and factor.term.shape == SCALAR and not holds(bracket.inside, "+-")
    is_a_number = is_bracketed_number(bracket) and not bracket.spaced
    return not rest and (holds(bracket.inside, ",") or is_one_term or is_a_number)


def _is_like_a_function(previous: Part, head: Term, factor: Part) -> bool:
    """By its letter. In h(1 - h), \\sigma^2 (1 - x) and f \\, (x + y), the author shows a product."""
    letter = previous.items[0]
    if factor.items[0].space > 0 or head in subterms(factor.term) or (head.shape != SCALAR and factor.items[1:]):
        return False
    if isinstance(previous.term, Power) and letter.text not in ("f", "g"):
        return False
    return letter.text in (r"\text", r"\mathbb", r"\mathcal") or show(letter.inside or [letter]) in _OF_A_NUMBER


def check_denominator(denominator: Part, environment: Environment) -> None:
    """In 1 / \\sum_s v(s) \\cdot c, the c may be meant to multiply the quotient."""
    match denominator.term:
        case Reduce(_, index, Multiply(_, last)) if denominator.items[0].text in BINDERS:
            if index not in free_indices(last):
                message = f"all of {quote(denominator.items)} is read as the denominator; write \\frac{{...}}{{...}}"
                environment.warn(denominator.items[0], message)


def check_scaling(matrix: Part, factor: Part, environment: Environment) -> None:
    """In P|v(s)|, the matrix may be meant to act on a function of s."""
    if factor.term.shape == SCALAR and (indices := free_indices(factor.term)):
        environment.warn(
            factor.items[0],
            f"{quote([*matrix.items, *factor.items])} is read as a matrix times a number; "
            f"for an entry of a product write (P v)({indices[0].name}), and otherwise put the number first",
        )


def check_measured(bracket: Item, operand: Part, has_subscript: bool, environment: Environment) -> None:
    """By \\|v(s)\\|_\\infty, authors mostly mean the norm of the whole of v."""
    if operand.term.shape == SCALAR and any(not index.bound for index in free_indices(operand.term)):
        message = f"{quote(operand.items)} is one entry; for the whole vector leave the state out, and else write |...|"
        if has_subscript:
            raise bracket.failure(message)
        environment.warn(bracket, message)


def check_derivative(fraction: Item, environment: Environment) -> None:
    above, below = fraction.arguments
    if above and len(below) > 1 and str(above[0]) == str(below[0]) == "d" and as_name(below[1:2]):
        meaning = environment.meaning_of(below[:1])
        if not isinstance(meaning, Term) or meaning.shape == SCALAR:
            raise fraction.failure(f"{quote([fraction])}: derivatives are not supported")


def check_later_term(unbound: dict[str, Item], later: Part, environment: Environment) -> None:
    """In \\max_s v(s) + w(s), the second s is not the maximum's."""
    for variable in _free_variables(later.term) if unbound else ():
        if head := unbound.get(str(environment.name_of(variable))):
            environment.warn(
                later.items[0],
                f"the `{head}` over `{variable.name}` ends at the sign before {quote(later.items)}, so there "
                f"`{variable.name}` has its outer meaning; put brackets round what the `{head}` takes",
            )


def _free_variables(term: Term) -> Iterator[Symbol | Index]:
    yield from free_indices(term)
    yield from sorted(free_symbols(term), key=lambda symbol: symbol.name)


def check_reach(head: Item, index: Index, body: Part, environment: Environment) -> None:
    """A factor may be taken out of a sum, but out of a maximum only if it is not negative."""
    term, is_signed = body.term, False
    while isinstance(term, Multiply | Divide) and index not in free_indices(term.right):
        is_signed |= not _is_plainly_nonnegative(term.right)
        term = term.left
    rest = body.items[2:] if texts(body.items[1:2]) == ["_"] else body.items[1:]  # [v]_s is an entry
    goes_on = bool(rest) and (rest[0].text in SCRIPTS or term is body.term)
    is_bracketed = len(body.items) == 1
    is_signed &= term.shape == body.term.shape or not environment.scope.has_sets  # p_a^T v is one number
    if (is_signed and index in free_indices(term) and not is_bracketed) or (
        body.items[0].text in ("[", r"\{") and goes_on
    ):
        environment.warn(
            head,
            f"this `{head.text}` takes all of {quote(body.items)}; "
            f"put brackets round that, or round the `{head.text}` and the part that it takes",
        )


def check_last_factor(head: Item, time: Name, bodies: Sequence[Part], environment: Environment) -> None:
    """In \\prod_i (1 - a_i) x_0, the x_0 is mostly meant to stand once. The bodies are one, or all written out."""
    body = bodies[0]
    lasts = {each.term.right for each in bodies if isinstance(each.term, Multiply | Divide)}
    is_constant = len(lasts) == 1 and all(environment.meanings.get(time) not in free_symbols(each) for each in lasts)
    if is_constant and len(units(body.items)) > 1:
        environment.warn(
            head,
            f"this `{head.text}` takes all of {quote(body.items)}, so its last factor stands once for each `{time}`; "
            f"put brackets round that, or round the `{head.text}` and the part that it takes",
        )


def _is_plainly_nonnegative(term: Term) -> bool:
    match term:
        case Number() | Norm() | SizeOf() | Ones():
            return True
        case Spectral("radius"):
            return True
        case Builtin(name) if name.startswith((r"\|", r"\sigma")):
            return True
        case Function() if term.signature.nonnegative == "always":
            return True
        case Function(_, arguments) if term.signature.nonnegative == "if its arguments are":
            return term.shape == SCALAR and all(map(_is_plainly_nonnegative, arguments))
        case Symbol():
            return term.kind.sign is not None
        case At(operand) | Raised(operand):
            return _is_plainly_nonnegative(operand)
        case Power(_, exponent) if term.shape == SCALAR and exponent % 2 == 0:
            return True
        case Power() | Multiply() | Divide() | Reduce() | Entry() | Defined():
            return term.shape == SCALAR and all(map(_is_plainly_nonnegative, children(term)))
    return False


def check_index_is_used(head: Item, index: Index, body: Term, environment: Environment) -> None:
    """By \\max_s |u - v|, authors mean the largest entry."""
    if index not in free_indices(body) and body.shape != SCALAR:
        environment.warn(
            head,
            f"what this `{head}` takes does not depend on `{index.name}`, and stays whole; "
            f"for its entries write v({index.name})",
        )


def check_relation(relation: Relation, sign: Item, environment: Environment) -> None:
    """For a step or an assumption."""
    _check_size_names(relation, sign, environment)
    _check_namesakes(relation, sign, environment)
    rows, columns = relation.left.shape
    if rows != columns or rows == 1:
        return
    if relation.sign not in ("<=", ">=") and all(map(_may_be_a_determinant, relation.sides)):
        environment.warn(sign, "the bars round a matrix are read entry by entry, and not as its determinant")
    elif relation.sign not in ("=", "!=") and any(map(_is_a_quadratic_form, relation.sides)):
        environment.warn(
            sign,
            "these matrices are compared entry by entry; for the semidefinite order write \\succeq or \\succ, "
            "and otherwise compare the entries A(s, s')",
        )


def _check_namesakes(relation: Relation, sign: Item, environment: Environment) -> None:
    """After `use mdp`, a new \\gamma or r(s, a) is not that of V^\\pi."""
    seen: dict[tuple[str, str], Symbol] = {}
    for symbol in symbols_in(*relation.sides) if environment.scope.has_sets else ():
        if symbol in environment.context.symbols and seen.setdefault((symbol.name, symbol.entry), symbol) != symbol:
            environment.warn(
                sign,
                f"this holds two different `{symbol.name}`, as a definition in it is older than the last `let` of that "
                "name; to say more of the older one, use `assume`",
            )


def _may_be_a_determinant(term: Term) -> bool:
    if isinstance(term, Multiply):
        return all(map(_may_be_a_determinant, children(term)))
    return isinstance(term, Zero) or (isinstance(term, Function) and term.name == "abs")


def _is_a_quadratic_form(term: Term) -> bool:
    """Whether it is built to be symmetric, as A^T D A, A + A^T and u u^T are."""
    if isinstance(term, MatrixLiteral):
        return term.rows == tuple(zip(*term.rows, strict=True)) and bool(symbols_in(term))
    parts = written_parts(term)
    if any(each.shape == term.shape and _is_symmetric_by_name(each) for each in parts):
        return True
    transposed = {part.operand for part in parts if isinstance(part, Transpose)}
    plain = {child for part in parts if isinstance(part, Add | Multiply) for child in children(part)}
    outer = {Multiply(each, Transpose(each)) for each in transposed if symbols_in(each)}
    is_outer = any(part in outer and part.shape == term.shape for part in parts)
    return is_outer or any(len(each.shape.axes) == 2 for each in transposed & plain)


def _is_symmetric_by_name(term: Term) -> bool:
    """By its kind, or as a root. Authors order a matrix of blocks in the same way."""
    named = term.sequence if isinstance(term, At) else term
    return isinstance(term, Spectral | Builtin) or (isinstance(named, Symbol | Call) and named.kind.form == "symmetric")


def _check_size_names(relation: Relation, sign: Item, environment: Environment) -> None:
    sizes = sizes_in(*relation.sides)
    for term in subterms(*relation.sides):
        if isinstance(term, Symbol | Defined) and term.name in sizes and term.shape == SCALAR:
            environment.warn(
                sign,
                f"`{term.name}` is declared as a number, and has nothing to do with the size `{term.name}`; "
                "to mean the size, leave it undeclared",
            )


def check_hypothesis(
    relation: Relation, sign: Item, quantified: list[Symbol | Index], environment: Environment
) -> None:
    """An assumption holds in every state, also where the state has a name such as s_0 or x^*."""
    indices = ranging_indices(*relation.sides)
    if not quantified and _orders_every_pair(relation, indices):
        indices, is_marked = indices[:1], True
    else:
        is_marked = bool(quantified)
    for index in indices:
        name = environment.name_of(index)
        is_hidden = not any(_shows(side, index) for side in relation.sides)
        is_special = (
            is_marked
            or is_hidden
            or (isinstance(relation, Attains) and index not in free_indices(relation.chooser))
            or Point(index, index.size) in (*relation.sides, getattr(relation, "chooser", None))
            or _attains(relation, index, environment)
            or (name is not None and is_singled_out(name))
        )
        if is_special and index not in quantified:
            noun = "action" if index.size == ACTIONS else "state"
            environment.warn(
                sign,
                f"this assumption holds for every value of `{index.name}`; for one fixed {noun} write "
                f"`% etd: choose {index.name} : {noun}`, and otherwise add \\forall {index.name}",
            )


def _shows(term: Term, index: Index) -> bool:
    """Whether the index is written in the term, and not only in a definition that it uses."""
    if isinstance(term, Defined) or index not in free_indices(term):
        return False
    parts = term.arguments if isinstance(term, Apply | Call) else children(term)
    return index in term.own.used_indices or any(_shows(part, index) for part in parts)


def _orders_every_pair(relation: Relation, indices: tuple[Index, ...]) -> bool:
    """For all s and t, v(s) \\ge v(t) makes v constant."""
    if len(indices) != 2 or relation.sign == "=" or indices[0].size != indices[1].size:
        return False
    return substitute(relation.left, {}, dict(zip(indices, indices[::-1], strict=True))) == relation.right


def _attains(relation: Relation, index: Index, environment: Environment) -> bool:
    """Whether it sets an entry against an extreme or a mean of the same arrays, be that written out or named."""
    if relation.sign == "=" and any(map(_is_an_extreme, relation.sides)):
        return True
    parts = written_parts(*relation.sides)
    equations = [fact.sides for fact in environment.context.assumptions if fact.sign == "="]
    named = [side for sides in equations if not {*parts}.isdisjoint(sides) for side in sides]
    arrays = {*symbols_in(*(part for part in parts if isinstance(part, Entry) and index in free_indices(part)))}
    wholes = [part for part in [*parts, *named] if _is_an_extreme(part) or isinstance(part, Reduce | Expectation)]
    return any(not free_indices(part) and arrays <= {*symbols_in(part)} for part in wholes)


def _is_an_extreme(side: Term) -> bool:
    is_largest = isinstance(side, Norm) and side.order == "inf"
    return (is_largest or (isinstance(side, Reduce) and side.operation != "sum")) and not free_indices(side)


def check_middle(side: Items, before: Item, after: Item, environment: Environment) -> None:
    """In `a = b \\; c = d`, a narrow space may part two relations."""
    for previous, item in pairwise(side):
        is_juxtaposed = as_name([item]) is not None or item.is_number or item.text in ("(", r"\lvert", r"\lVert")
        if item.space <= 0 or not is_juxtaposed or previous.text in ("+", "-", r"\cdot", "/"):
            continue
        message = f"the space before {quote([item])} has two readings; put a comma there, or \\cdot for a product"
        signs = {PLAIN_ORDERS.get(sign.text, sign.text) for sign in (before, after)}
        turns = signs in ({a, b} for a in ("<", r"\le") for b in (">", r"\ge"))
        if turns or show([previous]) in ("0", r"\mathbf{0}"):
            raise item.failure(message)
        if item.space > 3:
            environment.warn(item, f"{message}. It is read as a product")
