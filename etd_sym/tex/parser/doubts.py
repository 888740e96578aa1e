"""Products and sums that an author may not mean as such.

Where the manual fixes the reading, a doubt is a warning. Where nobody writes a product so, it is an error.
"""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from etd_sym.terms import (
    SCALAR,
    Defined,
    Divide,
    Entry,
    Function,
    Index,
    Limit,
    Multiply,
    Norm,
    Number,
    Ones,
    Power,
    Reduce,
    Relation,
    SizeOf,
    Symbol,
    Term,
    children,
    free_indices,
    ranging_indices,
    sizes_in,
    substitute,
    subterms,
    symbols_in,
)
from etd_sym.tex.names import as_name, is_singled_out
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.items import Cursor, Item, Items, holds, quote, show, texts, whole_number
from etd_sym.tex.parser.layout import MEDIUM
from etd_sym.tex.parser.vocabulary import REFUSED, SCRIPTS, words
from etd_sym.tex.parser.wording import is_bracketed_number, is_label

_WORDS_IN_ITALICS = words("max min sup inf lim log exp sin cos det diag for and")
# The letters that are commonly functions. Before a bracket, any other is as likely a coefficient.
_OF_A_NUMBER = words(r"f g h F J \sigma \phi \varphi \psi \ell \Gamma \mathcal{L}")
_OF_A_MATRIX = words(r"\rho \sigma \kappa \lambda")


def check_neighbours(previous: Part, cursor: Cursor, environment: Environment) -> None:
    """For two factors with no sign between them, before the second is read."""
    last, item = previous.items[-1], cursor.current
    if last.is_number and item.is_number:
        raise item.failure(f"`{last} {item}` has two readings; write one number, or {last} \\cdot {item}")
    if last.is_number and item.text == r"\frac" and all(whole_number(part) for part in item.arguments):
        raise last.failure(f"{quote([last, item])} has two readings; write {last} + {item} or {last} \\cdot {item}")
    if str(previous.items[0]) in REFUSED and all(each.text in SCRIPTS for each in previous.items[1:]):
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


def check_term(term: Part, environment: Environment) -> None:
    """In (1) + (2) and (a) \\le x, the brackets have no use but to make a label."""
    first = term.items[0]
    if len(term.items) == 1 and is_label(first, ()) and (is_bracketed_number(first) or show(first.inside).isalpha()):
        environment.warn(first, f"{quote([first])} is read as a value, and not as a label; leave the brackets out")


def check_spelling(cursor: Cursor) -> None:
    """Where m, a and x are declared, `max` is still no product."""
    ahead = cursor.items[cursor.position : cursor.position + 5]
    letters = takewhile(lambda item: len(item.text) == 1 and item.text.isalpha() and not item.spaced, ahead[1:])
    if (word := ahead[0].text + "".join(texts(list(letters)))) in _WORDS_IN_ITALICS:
        raise ahead[0].failure(f"`{word}` is no product of letters; write \\{word} or \\text{{{word}}}")


def check_application(previous: Part, factor: Part, environment: Environment) -> None:
    """For a name that stands right before a bracket, as a function would."""
    name, bracket = as_name(previous.items), factor.items[0]
    if name is None or bracket.text not in ("(", "[", r"\{") or not isinstance(previous.term, Symbol | Defined):
        return
    is_of_a_matrix = len(factor.term.shape.axes) == 2 and previous.term.shape == SCALAR
    is_spectral = is_of_a_matrix and name.letter in _OF_A_MATRIX and (name.letter != r"\lambda" or bool(name.subscript))
    if is_spectral and any(end in name.subscript for end in ("min", "max")):
        raise previous.failure(
            f"`{name}` is no factor before a matrix: eigenvalues and singular values are not supported"
        )
    needs_no_bracket = as_name(bracket.inside) is not None or (holds(bracket.inside, ",") and len(factor.items) == 1)
    needs_no_bracket |= show(factor.items) == "(0)"
    is_like_a_function = name.letter in _OF_A_NUMBER or name.letter.startswith(r"\text{")
    is_applied = is_like_a_function and bracket.space <= 0 and previous.term not in subterms(factor.term)
    is_applied &= previous.term.shape == SCALAR or len(factor.items) == 1
    if is_spectral or ((needs_no_bracket or is_applied) and SCALAR in (previous.term.shape, factor.term.shape)):
        environment.warn(
            bracket,
            f"{quote([*previous.items, bracket])} is read as a product, since `{name}` is no operator; "
            "for a function use `define`, and for a product write \\cdot",
        )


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
                f"the `{head.text}` over `{variable.name}` ends at the sign before {quote(later.items)}, so there "
                f"`{variable.name}` has its outer meaning; put brackets round what the `{head.text}` takes",
            )


def _free_variables(term: Term) -> Iterator[Symbol | Index]:
    yield from free_indices(term)
    free: dict[Term, set[Symbol]] = {}
    for part in subterms(term):
        free[part] = {part} if isinstance(part, Symbol) else {s for child in children(part) for s in free[child]}
        free[part] -= {part.variable} if isinstance(part, Limit) else set()
    yield from sorted(free[term], key=lambda symbol: symbol.name)


def check_reach(head: Item, index: Index, body: Part, environment: Environment) -> None:
    """A factor may be taken out of a sum, but out of a maximum only if it is not negative."""
    term, is_signed = body.term, False
    while isinstance(term, Multiply | Divide) and index not in free_indices(term.right):
        is_signed |= not _is_plainly_nonnegative(term.right)
        term = term.left
    goes_on = len(body.items) > 1 and (body.items[1].text in SCRIPTS or term is body.term)
    is_bracketed = len(body.items) == 1
    if (is_signed and index in free_indices(term) and not is_bracketed) or (body.items[0].text in ("[", r"\{") and goes_on):
        environment.warn(
            head,
            f"this `{head.text}` takes all of {quote(body.items)}; "
            f"put brackets round that, or round the `{head.text}` and the part that it takes",
        )


def _is_plainly_nonnegative(term: Term) -> bool:
    match term:
        case Number() | Norm() | SizeOf() | Ones():
            return True
        case Function() if term.signature.nonnegative == "always":
            return True
        case Function(_, arguments) if term.signature.nonnegative == "if its arguments are":
            return term.shape == SCALAR and all(map(_is_plainly_nonnegative, arguments))
        case Symbol():
            return term.kind.sign is not None
        case Power(_, exponent) if term.shape == SCALAR and exponent % 2 == 0:
            return True
        case Power() | Multiply() | Divide() | Reduce() | Entry() | Defined():
            return term.shape == SCALAR and all(map(_is_plainly_nonnegative, children(term)))
    return False


def check_size_names(relation: Relation, sign: Item, environment: Environment) -> None:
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
        is_special = is_marked or _attains(relation, index, environment) or (name is not None and is_singled_out(name))
        if is_special and index not in quantified:
            environment.warn(
                sign,
                f"this assumption holds for every value of `{index.name}`; for one fixed state write "
                f"`% etd: choose {index.name} : state`, and otherwise add \\forall {index.name}",
            )


def _orders_every_pair(relation: Relation, indices: tuple[Index, ...]) -> bool:
    """For all s and t, v(s) \\ge v(t) makes v constant."""
    if len(indices) != 2 or relation.sign == "=" or indices[0].size != indices[1].size:
        return False
    return substitute(relation.left, {}, dict(zip(indices, indices[::-1], strict=True))) == relation.right


def _attains(relation: Relation, index: Index, environment: Environment) -> bool:
    """Whether it sets an entry against an extreme of the same arrays, be that written out or named."""
    if relation.sign == "=" and any(map(_is_an_extreme, relation.sides)):
        return True
    parts = subterms(*relation.sides)
    equations = [fact.sides for fact in environment.context.assumptions if fact.sign == "="]
    named = [side for sides in equations if not {*parts}.isdisjoint(sides) for side in sides]
    arrays = {*symbols_in(*(part for part in parts if isinstance(part, Entry) and index in free_indices(part)))}
    return any(_is_an_extreme(part) and arrays <= {*symbols_in(part)} for part in [*parts, *named])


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
        turns = {before.text, after.text} in ({a, b} for a in ("<", r"\le") for b in (">", r"\ge"))
        if turns or show([previous]) in ("0", r"\mathbf{0}"):
            raise item.failure(message)
        if item.space > 3:
            environment.warn(item, f"{message}. It is read as a product")
