"""Terms as LaTeX that reads back as the same term, and names for a terminal."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, assert_never

from etd_sym.terms import (
    ACTIONS,
    SCALAR,
    STATES,
    Accumulate,
    Add,
    Apply,
    At,
    Attains,
    Builtin,
    Call,
    Defined,
    Diag,
    Divide,
    Entry,
    Expectation,
    Function,
    Hadamard,
    HasValue,
    Identity,
    Inclusion,
    Index,
    Inner,
    Iterate,
    Law,
    Limit,
    MatrixLiteral,
    Multiply,
    Negate,
    Norm,
    Number,
    Ones,
    Point,
    Position,
    Power,
    Raised,
    Reduce,
    Relation,
    Series,
    Shape,
    Size,
    SizeOf,
    Spectral,
    Subtract,
    Symbol,
    Tabulate,
    Term,
    Transpose,
    Zero,
    as_node,
    bound_by,
    children,
    free_indices,
    free_symbols,
    ones,
    sets_of,
    sizes_in,
    substitute,
    subterms,
    zero,
)
from etd_sym.terms.matrices import Ordered, as_ordered
from etd_sym.terms.sizes import blocks_of
from etd_sym.tex.linear import Linear, form_of, linear_form
from etd_sym.tex.names import as_name
from etd_sym.tex.notation import turned
from etd_sym.tex.parser.items import holds, join
from etd_sym.tex.parser.vocabulary import BINDERS, BRACKETS, FUNCTIONS_OF_A_PRODUCT
from etd_sym.tex.patterns import PLACEHOLDER, items_of

_SIGNS = {"=": "=", "<=": r"\le", "<": "<", ">=": r"\ge", ">": ">", "!=": r"\ne"}
_SAFER_COMMANDS = {
    r"\text": r"\mathrm",
    r"\bm": r"\boldsymbol",
    r"\mathds": r"\mathbb",
    r"\mathbbm": r"\mathbb",
    r"\mathscr": r"\mathcal",
    r"\argmax": r"\arg\max",
    r"\argmin": r"\arg\min",
    r"\diag": r"\operatorname{diag}",
}
_OPERATOR_IN_A_SCRIPT = re.compile(r"(?<=[_^])(\\(?:min|max|lim|log|ln|exp|det))(?![A-Za-z])")  # TeX wants braces
_POSITION = re.compile(r"(?<=[{(\[,:;])[-+ 0-9]*#[-+ 0-9#]*(?=[})\],:;])")
_ADJACENT_HOLES = re.compile(r"(?<=[_^]\{)(?:#[1-9]){2,}(?=\})")
_EXTREME = re.compile(r"\\(?:lambda|sigma)_\S*(?:min|max)[^\s()]*$", re.IGNORECASE)  # no factor before a bracket
_COMMAND = re.compile(r"\\[A-Za-z]+")


class _Level(IntEnum):
    """How tightly printed text holds together."""

    SUM = 0
    HADAMARD = 1
    PRODUCT = 2
    FACTOR = 3
    BASE = 4  # may take a superscript


class _Text(NamedTuple):
    """`is_open` says that it ends in a \\sum or the like, which would swallow a factor after it."""

    text: str
    level: _Level = _Level.BASE
    is_open: bool = False

    def at(self, level: _Level, closed: bool = False) -> str:
        return self.text if self.level >= level and not (closed and self.is_open) else enclosed("(", self.text, ")")


class Sides(NamedTuple):
    """A printed relation, in the parts that a report aligns."""

    left: str
    sign: str
    right: str

    def __str__(self) -> str:
        return " ".join(self)


def latex(subject: Term | Relation | Law) -> str:
    """LaTeX that needs only amsmath and amssymb."""
    return _Printer(subject, brackets_reach=False).text(subject)


def reading(relation: Relation | Law) -> str:
    """The same, with brackets round all that each sum, maximum or limit takes, so that a misreading can be seen."""
    return _Printer(relation, brackets_reach=True).text(relation)


def latex_sides(relation: Relation, brackets_reach: bool = False) -> Sides:
    """What `latex` gives, in parts; or with the brackets, what `reading` gives."""
    return _Printer(relation, brackets_reach).sides(relation)


class _Printer:
    def __init__(self, subject: Term | Relation | Law, brackets_reach: bool):
        self.brackets_reach = brackets_reach
        parts = subterms(subject) if isinstance(subject, Term) else subterms(*subject.sides)
        sizes = {size for part in parts for size in (*part.shape.axes, *(index.size for index in bound_by(part)))}
        has_states = any(isinstance(part, Symbol) and STATES in part.shape for part in parts)
        has_own_norm = any(isinstance(part, Apply | Call) and part.name == r"\lVert#1\rVert" for part in parts)
        self.two = "2" if has_own_norm else ""  # the subscript of the Euclidean norm
        self.only_states = has_states and sizes == {STATES}  # so no size needs to be written

    def text(self, subject: Term | Relation | Law) -> str:
        if isinstance(subject, Law):
            return self._law(subject)
        return str(self.sides(subject)) if isinstance(subject, Relation) else self._print(subject).text

    def sides(self, relation: Relation) -> Sides:
        if isinstance(relation, HasValue):
            return Sides(self.text(relation.left), "<", r"\infty")
        if isinstance(relation, Attains):
            return Sides(self.text(relation.chooser), r"\in", r"\arg" + self.text(relation.right))
        ordered = as_ordered(relation) or _as_definite(relation)
        first, sign, second = ordered or (relation.left, _SIGNS[relation.sign], relation.right)
        left, right = self._alike(first, second, sized=False)
        return Sides(left.text, sign, right.text)

    def _law(self, law: Law) -> str:
        premises = r" \text{ and } ".join(map(self.text, law.premises))
        variables = ", ".join(map(self.text, law.variables))
        implication = r" \implies ".join(filter(None, [premises, self.text(law.conclusion)]))
        return rf"\forall {variables}: \quad {implication}" if variables else implication

    def _reaching(self, sign: str, body: _Text) -> _Text:
        inside = enclosed("[", body.text, "]") if self.brackets_reach else body.at(_Level.HADAMARD)
        return _Text(f"{sign} {inside}", _Level.FACTOR, is_open=True)

    def _print(self, term: Term, sized: bool = False) -> _Text:
        """`sized` says that the context gives the term's shape, so that I and the ones need no subscript."""
        node = as_node(term)
        match node:
            case Add(left, right) | Subtract(left, right):
                first, second = self._alike(left, right, sized)
                sign = "+" if isinstance(term, Add) else "-"
                return _Text(f"{first.text} {sign} {second.at(_Level.HADAMARD)}", _Level.SUM)
            case Negate(operand):
                return _Text("-" + self._print(operand, sized).at(_Level.HADAMARD), _Level.SUM)
            case Hadamard(left, right):
                factors = [side.at(_Level.FACTOR, closed=True) for side in self._alike(left, right, sized)]
                return _Text(r" \odot ".join(factors), _Level.HADAMARD)
            case Multiply(left, right):
                return self._product(left, right, sized)
            case Divide(left, right):
                return _Text(rf"\frac{{{self._print(left, sized).text}}}{{{self.text(right)}}}", _Level.FACTOR)
            case Power(Spectral("root", base), exponent) if exponent % 2 and exponent != 1:
                return _Text(self._print(base, sized).at(_Level.BASE) + f"^{{{exponent}/2}}", _Level.FACTOR)
            case Spectral():
                return self._spectral(node, sized)
            case Inclusion(blocks, place):
                unit = ones(1) if blocks[place] == 1 else Identity(blocks[place])
                return self._blocks(
                    [[unit if at == place else zero(Shape(size, blocks[place]))] for at, size in enumerate(blocks)]
                )
            case Builtin():
                return self._built_in(node)
            case Power(base, exponent):
                return _Text(self._print(base, sized).at(_Level.BASE) + _script("^", str(exponent)), _Level.FACTOR)
            case Transpose(operand):
                printed = self._print(operand, sized)
                is_bare = isinstance(operand, Number | Entry)  # these would read as a row of ones or a product
                return _Text((f"({printed.text})" if is_bare else printed.at(_Level.BASE)) + r"^\top", _Level.FACTOR)
            case Reduce() | Limit():
                return self._reaching(self._binder(node), self._print(node.body, sized))
            case Series():
                return self._series(node)
            case Expectation(_, weight, body):
                drawn = ", ".join(map(_index, node.indices))
                draw = rf"{f'({drawn})' if node.others else drawn} \sim {self._distribution(node.indices, weight)}"
                return _Text(
                    rf"\mathbb{{E}}_{{{draw}}}" + enclosed("[", self._print(body, sized).text, "]"), _Level.FACTOR
                )
            case Number(value):
                return _number(value)
            case Symbol(name) | Defined(name):
                return _named_text(name, portable(name))
            case Call(name, _, arguments):
                return self._pattern(name, arguments)
            case Point(index):
                return _Text(_index(index))
            case Function():
                return self._function(node, sized)
            case Identity(size) | Ones(size):
                letter = "I" if isinstance(term, Identity) else r"\mathbf{1}"
                return _Text(letter if sized or self.only_states else letter + _script("_", _size(size)))
            case Zero():
                return _Text(r"\mathbf{0}" if term.shape == (STATES, 1) else _zero(term.shape))
            case SizeOf(size) if blocks_of(size)[1:]:
                return _Text(f"({_size(size)})")
            case SizeOf(size):
                return _Text(str(size) if _is_a_letter(size) else "|S|" if size == STATES else f"|{_set(size)}|")
            case MatrixLiteral((row,)) if len(row) > 1:
                return _Text(_arguments([self.text(entry) for entry in row]))
            case MatrixLiteral(rows):
                lines = r" \\ ".join(" & ".join(map(self.text, row)) for row in rows)
                return _Text(rf"\begin{{pmatrix}} {lines} \end{{pmatrix}}")
            case Apply(name, arguments) if not arguments or PLACEHOLDER.search(name):
                return self._pattern(name, arguments)
            case Apply(name, arguments):
                return _Text(
                    portable(name) + _arguments([self._print(argument, sized=True).text for argument in arguments])
                )
            case Diag(operand):
                return _Text(r"\operatorname{diag}" + _arguments([self.text(operand)]))
            case Norm(operand, order, weight):
                subscript = self.text(weight) if weight else {"1": "1", "2": self.two, "inf": r"\infty"}[order]
                return _Text(enclosed(r"\|", self.text(operand), r"\|") + _script("_", subscript))
            case Inner(left, right, weight):
                pair = enclosed(r"\langle ", f"{self.text(left)}, {self.text(right)}", r" \rangle")
                return _Text(pair + _script("_", self.text(weight) if weight else ""))
            case Entry(operand, indices):
                return self._entry(operand, list(map(_index, indices)))
            case Tabulate(indices, body):
                return _Text(enclosed("[", self.text(body), "]") + _script("_", ", ".join(map(_index, indices))))
            case At(sequence, positions):
                return self._pattern(sequence.name, [Position(each) for each in positions])
            case Position(operand):
                return self._time(operand)
            case Raised(base, exponent):
                power = _script("^", self._time(exponent).text)
                return _Text(self._print(base, sized).at(_Level.BASE) + power, _Level.FACTOR)
            case Iterate():
                return self._iterate(node)
            case Accumulate():
                return self._accumulation(node, sized)
        assert_never(node)

    def _spectral(self, term: Spectral, sized: bool) -> _Text:
        matrix = term.operand
        if term.operation == "root":
            return _Text(self._print(matrix, sized).at(_Level.BASE) + "^{1/2}", _Level.FACTOR)
        if term.operation == "form":  # it has no notation, and is an eigenvalue of the symmetric part
            matrix = Divide(Add(matrix, Transpose(matrix)), Number(Fraction(2)))
        if term.weight is not None:
            scale = Power(Spectral("root", Diag(term.weight)), -1)
            matrix = Multiply(Multiply(scale, matrix), scale)
        return _Text((r"\rho" if term.operation == "radius" else r"\lambda_{\min}") + _arguments([self.text(matrix)]))

    def _built_in(self, term: Builtin) -> _Text:
        name, arguments = term.name, term.arguments
        if name.startswith(r"\begin"):
            lines = (line.split("&") for line in name.split("\\\\"))
            cells = iter(arguments)
            return self._blocks([[next(cells) for _ in line] for line in lines])
        first, *others = map(self.text, arguments)
        if name.startswith(r"\langle"):
            return _Text(enclosed(r"\langle ", f"{first}, {others[0]}", r" \rangle") + _script("_", others[1]))
        if name.startswith(r"\|"):
            order = name.rpartition("_")[2].replace("F", r"\mathrm{F}")  # a plain F may be declared
            return _Text(enclosed(r"\|", first, r"\|") + _script("_", others[0] if others else order))
        is_a_trace = name.startswith(r"\operatorname")  # an exponent after that could be the matrix's
        return _Text(name.removesuffix("(#1)") + _arguments([first]), _Level.FACTOR if is_a_trace else _Level.BASE)

    def _blocks(self, rows: Sequence[Sequence[Term]]) -> _Text:
        def cell(block: Term, row: Sequence[Term], column: Sequence[Term]) -> str:
            is_sized = all(any(not _is_zero(each) for each in line) for line in (row, column))
            if _is_zero(block):
                return "0" if is_sized else _zero(block.shape)
            return self.text(block)

        columns = list(zip(*rows, strict=True))
        lines = (" & ".join(cell(block, row, columns[at]) for at, block in enumerate(row)) for row in rows)
        return _Text(r"\begin{pmatrix} " + r" \\ ".join(lines) + r" \end{pmatrix}")

    def _time(self, term: Term) -> _Text:
        form = linear_form(term)
        printed = self._print(form.term if form else term)
        return printed._replace(text=join(printed.text.split(" ")))

    def _accumulation(self, term: Accumulate, sized: bool) -> _Text:
        """A time that was put in for a hole may have the name of the sum's own."""
        variable = term.variable
        while any(each != term.variable and each.name == variable.name for each in free_symbols(term.body)):
            variable = replace(variable, name=variable.name + "'")
        body = substitute(term.body, {term.variable: variable})
        limits = f"_{{{self.text(variable)}={self._time(term.lower).text}}}" + _script("^", self._time(term.upper).text)
        return self._reaching((r"\sum" if term.operation == "sum" else r"\prod") + limits, self._print(body, sized))

    def _iterate(self, term: Iterate) -> _Text:
        operator = (
            self._operator(term.body, term.variable) or rf"{self.text(term.variable)} \mapsto {self.text(term.body)}"
        )
        name = as_name(items_of(operator))
        head = operator if name and not name.superscript and not name.primes else enclosed("(", operator, ")")
        operand = _arguments([self._print(term.start, sized=True).text])
        return _Text(head + _script("^", self._time(term.count).text) + operand, _Level.FACTOR)

    def _operator(self, body: Term, variable: Symbol) -> str | None:
        """The text that gives the body when the variable is written after each of its terms."""
        match body:
            case Symbol():
                return ""
            case Builtin():
                return None
            case Apply("#1", (operand,)):
                return self._operator(operand, variable)
            case Add(left, right) | Subtract(left, right):
                first, second = (self._operator(side, variable) for side in (left, right))
                return first and second and f"{first} {'+' if isinstance(body, Add) else '-'} {second}"
            case Negate(operand):
                return (inner := self._operator(operand, variable)) and f"-{inner}"
            case Multiply(left, operand) if variable not in free_symbols(left):
                head = self._print(left, sized=True).at(_Level.PRODUCT, closed=True)
            case Iterate(start=operand):
                head = self.text(replace(body, start=variable)).removesuffix(f"({self.text(variable)})")
            case Apply(arguments=(*others, operand)) | Call(arguments=(*others, operand)):
                applied = self.text(replace(body, arguments=(*others, variable)))
                head = applied.removesuffix(f"({self.text(variable)})")
            case _:
                return None
        inner = self._operator(operand, variable) if variable in free_symbols(operand) else None
        if inner is None:
            return None
        return f"{head} {f'({inner})' if isinstance(operand, Add | Subtract | Negate) else inner}".strip()

    def _function(self, term: Function, sized: bool) -> _Text:
        signature, first = term.signature, term.arguments[0]
        sized = sized and signature.operands == "one shape"
        if signature.operands == "one shape" and signature.arity == 2:
            arguments = [side.text for side in self._alike(first, term.arguments[1], sized)]
        else:
            arguments = [self._print(argument, sized).text for argument in term.arguments]
        match signature.notation:
            case "bars":
                if isinstance(first, SizeOf):
                    return _Text(f"|({arguments[0]})|")  # |k| would be the size itself
                return _Text(enclosed(signature.latex, arguments[0], signature.latex))
            case "braces":
                return _Text(signature.latex + "".join(f"{{{argument}}}" for argument in arguments), _Level.FACTOR)
            case "indicator":
                return _Text(signature.latex + enclosed(r"\{", f"{arguments[0]} > 0", r"\}"))
            case "call":
                return _Text(signature.latex + _arguments(arguments))
        assert_never(signature.notation)

    def _pattern(self, template: str, arguments: Sequence[Term]) -> _Text:
        """An argument that is not alone between brackets or separators gets brackets of its own."""
        if template == "#1":
            return self._print(arguments[0])
        template = self._with_positions(template, arguments)
        fillings = []
        for number, argument in enumerate(arguments, 1):
            printed = self._print(argument, sized=True)
            if template.startswith(f"#{number}("):
                fillings.append(self._array(argument))
            else:
                is_alone = all(_stands_alone(template, each) for each in re.finditer(f"#{number}", template))
                is_a_unit = isinstance(argument, Symbol | Defined) and as_name(items_of(argument.name))
                fillings.append(printed.text if is_alone or is_a_unit else printed.at(_Level.BASE))
        return _named_text(template, _filled(template, fillings))

    def _with_positions(self, template: str, arguments: Sequence[Term]) -> str:
        """R_{t+1} at k - 1 is R_k."""
        times = {str(at): form_of(each.operand) for at, each in enumerate(arguments, 1) if isinstance(each, Position)}

        def filled(position: re.Match[str]) -> str:
            total = Linear()
            for sign, multiple, number in re.findall(
                r"([-+]?)(?=[0-9#])([0-9]*)(?:#([1-9]))?", position[0].replace(" ", "")
            ):
                if number and number not in times:
                    return position[0]
                total += (times[number] if number else Linear(1)) * int(sign + (multiple or "1"))
            return self._time(total.term).text

        def parted(run: re.Match[str]) -> str:  # x_{tk} is x_{t,k}
            numbers = PLACEHOLDER.findall(run[0])
            return run[0] if times.keys().isdisjoint(numbers) else ",".join(f"#{each}" for each in numbers)

        return _POSITION.sub(filled, _ADJACENT_HOLES.sub(parted, template)) if times else template

    def _entry(self, operand: Term, places: list[str]) -> _Text:
        if isinstance(operand, At) and (entry := operand.sequence.entry):
            return self._pattern(entry, [*map(Position, operand.positions), *(Symbol(place) for place in places)])
        if isinstance(operand, Symbol) and operand.entry:
            return _named_text(operand.entry, _filled(operand.entry, places))
        count = len(sets_of(operand.shape.rows))
        if count < len(places) and (count > 1 or turned(operand)):
            return _Text(rf"{self._array(operand)}({', '.join(places[count:])} \mid {', '.join(places[:count])})")
        return _Text(f"{self._array(operand)}({', '.join(places)})")

    def _array(self, term: Term) -> str:
        """Ready to be indexed."""
        is_a_pattern = isinstance(term, Apply | Call) and PLACEHOLDER.search(term.name)
        named = term.sequence if isinstance(term, At) else term
        is_named = (isinstance(named, Symbol | Defined) or is_a_pattern) and as_name(
            items_of(getattr(named, "name", ""))
        )
        return self.text(term) if is_named or isinstance(term, Identity | Ones) else enclosed("(", self.text(term), ")")

    def _series(self, term: Series) -> _Text:
        counter = _unused_letter(term)
        power = Symbol(self._print(term.ratio).at(_Level.BASE) + _script("^", counter), term.ratio.shape)
        return self._reaching(rf"\sum_{{{counter}={term.start}}}^\infty", self._print(term.around(power)))

    def _distribution(self, indices: tuple[Index, ...], weight: Term) -> str:
        """What the indices are drawn from."""
        is_entry = isinstance(weight, Entry) and all(weight.indices.count(index) == 1 for index in indices)
        if not is_entry or not isinstance(weight, Entry) or not set(indices).isdisjoint(free_indices(weight.operand)):
            return self.text(Tabulate(indices, weight, len(indices)))
        if weight.indices == indices:
            return self.text(weight.operand)
        places = [r"\cdot" if index in indices else _index(index) for index in weight.indices]
        count = len(sets_of(weight.operand.shape.rows))
        if weight.indices[count:] == indices and not getattr(
            getattr(weight.operand, "sequence", weight.operand), "entry", ""
        ):
            return rf"{self._array(weight.operand)}(\cdot \mid {', '.join(places[:count])})"
        return self._entry(weight.operand, places).text

    def _alike(self, left: Term, right: Term, sized: bool) -> tuple[_Text, _Text]:
        """Two terms of one shape, each of which may give it to the other."""

        def beside(term: Term, other: Term) -> _Text:
            if isinstance(term, Zero) and not isinstance(other, Zero):
                return _Text("0") if _shows_its_shape(other) or other.shape.axes == (STATES,) else self._print(term)
            return self._print(term, sized or _shows_its_shape(other))

        return beside(left, right), beside(right, left)

    def _product(self, left: Term, right: Term, sized: bool) -> _Text:
        def factor(term: Term, other: Term, shared: Size) -> _Text:
            if other.shape == SCALAR:
                return self._print(term, sized)
            has_one_size = not isinstance(term, Multiply) and set(term.shape.axes) == {shared}
            return self._print(term, has_one_size and _shows_its_shape(other) and not _holds_a_product(term))

        first = factor(left, right, left.shape.columns).at(_Level.PRODUCT, closed=True)
        printed = factor(right, left, right.shape.rows)
        second = printed.at(_Level.FACTOR)
        if left.shape.columns != 1 and isinstance(right, Entry):  # P v(s) would be an entry of P v
            second = enclosed("(", second, ")")
        needs_dot = second[0].isdigit() or (first[-1].isdigit() and second.startswith(r"\frac"))
        needs_dot |= _starts_with_a_row(right) and not isinstance(left, Number | Divide)  # P (1, 2) is an entry
        needs_dot |= len(right.shape.axes) == 2 and bool(_EXTREME.search(first)) and second.startswith(("(", r"\left("))
        return _Text(first + (r" \cdot " if needs_dot else " ") + second, _Level.PRODUCT, printed.is_open)

    def _binder(self, term: Reduce | Limit) -> str:
        if isinstance(term, Limit):
            return rf"\lim_{{{portable(term.variable.name)} \to {_number(term.point).text}}}"
        index = term.index
        if self.only_states or (not self.brackets_reach and index in free_indices(term.body)):
            return "\\" + term.operation + _script("_", _index(index))
        if blocks_of(index.size)[1:]:
            return f"\\{term.operation}_{{{_index(index)} = 1}}^{{{_size(index.size)}}}"
        if isinstance(index.size, str) and not _is_a_letter(index.size):
            return rf"\{term.operation}_{{{_index(index)} \in {_set(index.size)}}}"
        return f"\\{term.operation}_{{{_index(index)} = 1}}" + _script("^", str(index.size))


@lru_cache(maxsize=1024)
def _unused_letter(term: Term) -> str:
    names = sizes_in(term)
    for part in subterms(term):
        names += [index.name for index in free_indices(part)]
        names += [part.name] if isinstance(part, Symbol | Defined | Apply) and not isinstance(part, Builtin) else []
    used = _COMMAND.sub("", " ".join(names))
    inner = {_unused_letter(part) for part in subterms(*children(term)) if isinstance(part, Series)}
    return next((letter for letter in "tknjmlpq" if letter not in used and letter not in inner), r"\ell")


def _as_definite(relation: Relation) -> Ordered | None:
    """The condition of a definite kind."""
    match relation:
        case Relation(Spectral("form", matrix, None), ">" | ">=", nought) if nought == zero(SCALAR):
            return Ordered(matrix, r"\succ" if relation.sign == ">" else r"\succeq", zero(matrix.shape))
    return None


def latex_size(size: Size) -> str:
    """As a declaration has it."""
    return _size(size)


def _is_zero(term: Term) -> bool:
    return term == zero(term.shape)


def _zero(shape: Shape) -> str:
    sizes = (f"({_size(size)})" if sets_of(size)[1:] or "+" in _size(size) else _size(size) for size in shape)
    return r"\mathbf{0}_{" + r" \times ".join(sizes) + "}"


def _shows_its_shape(term: Term) -> bool:
    node = as_node(term)
    match node:
        case Identity() | Ones() | Zero():
            return False
        case Add() | Subtract() | Hadamard():
            return any(map(_shows_its_shape, children(node)))
        case Function(_, arguments):
            return (len(arguments) == 1 and node.shape == SCALAR) or any(map(_shows_its_shape, arguments))
        case Multiply() | Divide() | Negate() | Transpose() | Power() | Reduce() | Limit() | Raised() | Accumulate():
            return all(_shows_its_shape(child) for child in children(node) if child.shape != SCALAR)
        case Spectral():
            return node.shape == SCALAR or _shows_its_shape(node.operand)
        case Expectation():
            return _shows_its_shape(node.body)
        case Series():
            return _shows_its_shape(node.around(node.ratio))
        case (
            Number() | Symbol() | Defined() | Apply() | SizeOf() | MatrixLiteral() | Diag() | Norm() | Inner()
            | Entry() | Tabulate() | Call() | Point() | At() | Position() | Iterate() | Inclusion()
        ):  # fmt: skip
            return True
    assert_never(node)


def _starts_with_a_row(term: Term) -> bool:
    if isinstance(term, Transpose):
        return _starts_with_a_row(term.operand)
    return isinstance(term, MatrixLiteral) and len(term.rows) == 1


def _holds_a_product(term: Term) -> bool:
    """Whether a matrix product with I or the ones, whose two sizes need not agree, is part of the term."""
    return not _shows_its_shape(term) and any(
        isinstance(part, Multiply) and SCALAR not in (part.left.shape, part.right.shape) for part in subterms(term)
    )


def _is_a_letter(size: Size) -> bool:
    """Such as the k of `vector(k)`, which names a number and no set."""
    return isinstance(size, int) or (len(size) == 1 and size not in (STATES, ACTIONS))


def _set(size: Size) -> str:
    names = (rf"\mathcal{{{each}}}" if each in (STATES, ACTIONS) else portable(str(each)) for each in sets_of(size))
    return r" \times ".join(names)


def _size(size: Size) -> str:
    if (summands := blocks_of(size))[1:]:
        return " + ".join(f"{count if count > 1 else ''}{_size(each)}" for each, count in Counter(summands).items())
    return str(size) if size == STATES or _is_a_letter(size) else _set(size)


def _named_text(name: str, text: str) -> _Text:
    """A pattern of several units holds together as a factor does, unless it would take the next factor for its own."""
    items = items_of(name)
    if as_name(items):
        return _Text(text, _Level.FACTOR if "^" in name or "'" in name else _Level.BASE)
    if name.startswith("#") and PLACEHOLDER.fullmatch(name[-2:]):  # as x \wedge y, whose binding is not known
        return _Text(text, _Level.SUM)
    is_closed = items[-1].text in BRACKETS
    is_open = holds(items, BINDERS) or (holds(items, FUNCTIONS_OF_A_PRODUCT) and not is_closed)
    return _Text(text, _Level.BASE if is_closed and not is_open else _Level.FACTOR, is_open)


def _stands_alone(template: str, hole: re.Match[str]) -> bool:
    before, after = template[: hole.start()].rstrip(), template[hole.end() :].lstrip()
    signs = (r"\mid", r"\parallel", r"\le", r"\ge", r"\ne", r"\sim", *",;=<>")
    return before.endswith((*"([{", r"\lVert", r"\lvert", r"\langle", *signs)) and after.startswith(
        (*")]}", r"\}", r"\rVert", r"\rvert", r"\rangle", *signs)
    )


def _with_spaces(template: str) -> str:
    """After the commas between holes, but not in scripts."""
    return re.sub(r"(?<!\\),(?=#[1-9]|\\cdot)(?![^{}]*\})", ", ", template).replace(" ; ", "; ")


def _filled(template: str, fillings: Sequence[str]) -> str:
    pieces = PLACEHOLDER.split(_with_spaces(portable(template)))
    pieces[1::2] = [fillings[int(number) - 1] for number in pieces[1::2]]
    return portable(re.sub(r"(?<=[_^])\{(\\[A-Za-z]+|[A-Za-z0-9])\}(?![A-Za-z0-9])", r"\1", join(pieces)))


def _index(index: Index | int) -> str:
    if isinstance(index, int):
        return str(index)
    return f"{{{portable(index.name)}}}_{{{index.serial}}}" if index.bound and index.serial else portable(index.name)


def portable(name: str) -> str:
    """With only such commands as amsmath and amssymb have."""
    name = name.replace("\\mathbf{\\", "\\boldsymbol{\\")  # \mathbf leaves Greek letters as they are
    name = _OPERATOR_IN_A_SCRIPT.sub(r"{\1}", name)
    return _COMMAND.sub(lambda command: _SAFER_COMMANDS.get(command[0], command[0]), name)


def _number(value: Fraction) -> _Text:
    if value < 0:
        return _Text("-" + _number(-value).text, _Level.SUM)
    places = next((count for count in range(value.denominator.bit_length()) if 10**count % value.denominator == 0), -1)
    if places < 0:
        return _Text(rf"\frac{{{value.numerator}}}{{{value.denominator}}}", _Level.FACTOR)
    digits = str(int(value * 10**places)).zfill(places + 1)
    return _Text(f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def _script(sign: str, text: str) -> str:
    if not text:
        return ""
    return sign + (text if len(text) == 1 or _COMMAND.fullmatch(text) else f"{{{text}}}")


def _arguments(arguments: list[str]) -> str:
    return enclosed("(", ", ".join(arguments), ")")


def enclosed(opening: str, text: str, closing: str) -> str:
    is_tall = any(command in text for command in (r"\frac", r"\sum", r"\begin"))
    could_mispair = "|" in opening and ("|" in text or text.startswith("-"))
    if is_tall or could_mispair:
        return rf"\left{opening.strip()} {text} \right{closing.strip()}"
    return opening + text + closing


_ACCENTS = {
    **dict.fromkeys(["hat", "widehat"], "\u0302"),
    **dict.fromkeys(["tilde", "widetilde"], "\u0303"),
    "bar": "\u0304",
    "overline": "\u0305",
    "dot": "\u0307",
    "check": "\u030c",
    "vec": "\u20d7",
}
_FONTS = {
    **dict.fromkeys(["mathbf", "bm", "boldsymbol"], "BOLD"),
    **dict.fromkeys(["mathcal", "mathscr"], "SCRIPT"),
    "mathbb": "DOUBLE-STRUCK",
}
_CHARACTERS = {"star": "⋆", "ast": "*", "prime": "'", "top": "⊤", "infty": "∞", "ell": "ℓ", "dagger": "†"}
_CHARACTERS |= {"epsilon": "ϵ", "varepsilon": "ε", "phi": "ϕ", "varphi": "φ", "vartheta": "ϑ", "varrho": "ϱ"}
_CHARACTERS |= {"lVert": "‖", "rVert": "‖", "langle": "⟨", "rangle": "⟩"}
_DECORATED = re.compile(r"\\([A-Za-z]+) *(?:\{([^{}\\]*)\}|(?<= )([^\W_])|([^\W_A-Za-z]))")


def plain_name(latex_name: str) -> str:
    """A name in Unicode, as P_π^λ. What has no Unicode form stays as it is, so that names stay distinct."""
    text = re.sub(r"\\([A-Za-z]+) ?", lambda command: _character(command[1]) or command[0], latex_name)
    for _ in range(text.count("\\")):
        text = _DECORATED.sub(_decorate, text)
    return re.sub(r"(?<=[_^])\{(\w|\W|\([^(){}]*\))\}", r"\1", text)


def _character(command: str) -> str:
    case = "CAPITAL" if command[0].isupper() else "SMALL"
    return _CHARACTERS.get(command) or _named(f"GREEK {case} LETTER {command.upper().replace('LAMBDA', 'LAMDA')}")


def _named(name: str) -> str:
    try:
        return unicodedata.lookup(name)
    except KeyError:
        return ""


def _decorate(match: re.Match[str]) -> str:
    command, text = match[1], match[2] or match[3] or match[4] or ""
    if command in ("text", "mathrm", "operatorname") and len(text) > 1:
        return text
    if len(text) == 1 and command in _ACCENTS:
        return unicodedata.normalize("NFC", text + _ACCENTS[command])
    if len(text) == 1 and command in _FONTS:
        letter = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(text, ""))
        return _named(f"MATHEMATICAL {_FONTS[command]} {letter}") or _named(f"{_FONTS[command]} {letter}") or match[0]
    return match[0]
