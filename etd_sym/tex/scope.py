"""What each name means at one point of a proof file, and what is assumed there."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from etd_sym.terms import (
    ACTIONS,
    SCALAR,
    STATES,
    Apply,
    At,
    Call,
    Context,
    Defined,
    Index,
    Kind,
    Law,
    Location,
    Relation,
    Shape,
    Size,
    Symbol,
)
from etd_sym.terms.sizes import names_of
from etd_sym.tex import hiding
from etd_sym.tex.names import Name, as_name, name_of
from etd_sym.tex.notation import Notation
from etd_sym.tex.parser.items import Item, Items
from etd_sym.tex.parser.limits import MAX_PATTERNS
from etd_sym.tex.patterns import items_of, literals_in
from etd_sym.tex.runs.nodes import Run, Visited
from etd_sym.tex.tokens import ReadFailure, Token, spell

SETS: dict[str, Size] = {
    rf"\{font}{{{size}}}": size for font in ("mathcal", "mathbb", "mathscr") for size in (STATES, ACTIONS)
}
"""The names of sets that need no `let`."""


@dataclass(frozen=True)
class Broken:
    """A name that cannot be used."""

    location: Location
    why: str = "cannot be read"


class Draw(NamedTuple):
    """The names are drawn together."""

    names: list[Name]
    source: Items


Meaning = Symbol | Index | Defined | Apply | Broken
"""An `Apply` is an operator, with its parameters as the arguments."""


@dataclass
class _Block:
    layer: int = 0  # grows with each `begin` and `use`
    used: list[Notation] = field(default_factory=list)  # those that were there at the last `use`
    meanings: dict[Name, Meaning] = field(default_factory=dict)
    layers: dict[Name, int] = field(default_factory=dict)
    sets: dict[Name, Size] = field(default_factory=dict)
    notations: list[Notation] = field(default_factory=list)
    draws: dict[Name, Draw] = field(default_factory=dict)
    declared_at: dict[Name, Location] = field(default_factory=dict)  # the names that may not be declared again
    symbols: list[Symbol] = field(default_factory=list)
    states: list[Index] = field(default_factory=list)
    assumptions: list[Relation] = field(default_factory=list)
    laws: list[Law] = field(default_factory=list)
    functions: list[Call] = field(default_factory=list)
    times: list[Symbol] = field(default_factory=list)
    sequences: list[At] = field(default_factory=list)
    runs: dict[Name, tuple[Visited, Run]] = field(default_factory=dict)  # by the S of S_t


class Scope:
    """Nested blocks of declarations. A shadowed symbol loses its name, but stays in the context."""

    def __init__(self) -> None:
        self.warnings: dict[tuple[Location, str], None] = {}  # until the document takes them
        self.trace: set[Item] | None = None  # if wanted, takes the first item of each factor that is read
        self._blocks = [_Block()]
        self._serials: Counter[Name] = Counter()

    def snapshot(self) -> "Scope":
        """A copy that later directives leave as it is."""
        other = Scope()
        other._blocks = [_Block(**{name: copy(part) for name, part in vars(block).items()}) for block in self._blocks]
        other._serials = self._serials.copy()
        return other

    def enter(self) -> None:
        self._blocks.append(_Block(self._blocks[-1].layer + 1))

    def leave(self) -> None:
        if len(self._blocks) == 1:
            raise ValueError("no block is open")
        self._blocks.pop()

    def declare(self, name_tokens: Sequence[Token], shape: Shape, kind: Kind, entry: str = "") -> Symbol:
        name = name_of(name_tokens)
        symbol = Symbol(spell(name_tokens), shape, kind, self.next_serial(name), entry=entry)
        self.bind(name, symbol, name_tokens[0].location)
        return self.add_symbol(symbol)

    def declare_time(self, name_tokens: Sequence[Token]) -> None:
        self._blocks[-1].times.append(self.declare(name_tokens, SCALAR, Kind.NATURAL))

    def add_sequence(self, sequence: Symbol, times: Sequence[Symbol]) -> None:
        self._blocks[-1].sequences.append(At(sequence, tuple(map(self.namesake, times))))

    def declare_visits(self, stem: Name, sequence: Visited, run: Run, location: Location) -> None:
        self._claim(stem._replace(subscript="_t"), location)
        self._blocks[-1].runs[stem] = sequence, run

    def add_symbol(self, symbol: Symbol) -> Symbol:
        self._blocks[-1].symbols.append(symbol)
        return symbol

    def namesake(self, symbol: Symbol) -> Symbol:
        """Another symbol of the same name, shape and kind, which is not declared."""
        return replace(symbol, serial=self.next_serial(as_name(items_of(symbol.name)) or Name(symbol.name)))

    def declare_state(self, name_tokens: Sequence[Token], chosen: bool = False, size: Size = STATES) -> Index:
        name = name_of(name_tokens)
        state = Index(spell(name_tokens), size, serial=self.next_serial(name), chosen=chosen)
        self.bind(name, state, name_tokens[0].location)
        self._blocks[-1].states.append(state)
        return state

    def declare_set(self, name: Name, size: Size | None, location: Location) -> None:
        """With no size it is a further set, which is none of those that are in use."""
        if size is None:
            size = str(name)
            while size in {ACTIONS, *self.size_names()}:
                size = f"{{{size}}}"
        self._claim(name, location)
        self._blocks[-1].meanings.pop(name, None)
        self._blocks[-1].sets[name] = size

    def bind(self, name: Name, meaning: Meaning, location: Location) -> None:
        self._claim(name, location)
        used, old = self._used(), self.meanings().get(name)
        if isinstance(meaning, Symbol | Defined | Apply) and hiding.hides_by_name(name, meaning, old, used):
            self.warnings[location, hiding.warning_for(str(name))] = None
        self._give(name, meaning)

    def _used(self) -> list[Notation]:
        return [notation for block in self._blocks for notation in block.used if notation.body]

    def _give(self, name: Name, meaning: Meaning) -> None:
        block = self._blocks[-1]
        block.sets.pop(name, None)
        block.meanings[name], block.layers[name] = meaning, block.layer

    def _claim(self, name: Name, location: Location) -> None:
        block = self._blocks[-1]
        if name in block.declared_at:
            raise _declared_twice(str(name), block.declared_at[name], location)
        block.declared_at[name] = location

    def add_notation(self, notation: Notation, whole: Meaning | None = None) -> None:
        """The whole table gets the pattern's plain name, unless that is taken, as r may be by r(s) beside r(s, a)."""
        block, pattern = self._blocks[-1], notation.pattern
        if len(self.notations()) >= MAX_PATTERNS:
            raise ReadFailure(notation.location, f"{MAX_PATTERNS} patterns may be in force; use `begin` and `end`")
        beside = [each for each in block.notations if each.layer == block.layer and each.body is not None]
        for other in (each for each in beside if each.pattern.signature == pattern.signature and notation.body):
            raise _declared_twice(pattern.written, other.location, notation.location)
        meanings = self.meanings()
        if notation.body and hiding.hides_by_pattern(notation, meanings.get(pattern.name or Name("")), self._used()):
            self.warnings[notation.location, hiding.warning_for(pattern.written)] = None
        literals = tuple((name, meanings.get(name)) for name in literals_in(pattern.items))
        block.notations.append(replace(notation, layer=block.layer, literals=literals))
        if pattern.name and pattern.name not in block.declared_at:
            if any(each.pattern.name == pattern.name for each in beside):
                whole = Broken(notation.location, "gives that name to a second table; write its indices")
            self._give(pattern.name, whole or Broken(notation.location, "gives no whole table; write its indices"))

    def add_function(self, function: Call, laws: Sequence[Law]) -> None:
        self._blocks[-1].functions.append(function)
        self._blocks[-1].laws += laws

    def add_draw(self, draw: Draw) -> None:
        self._blocks[-1].draws |= dict.fromkeys(draw.names, draw)

    def assume(self, hypothesis: Relation | Law) -> None:
        if isinstance(hypothesis, Law):
            self._blocks[-1].laws.append(hypothesis)
        else:
            self._blocks[-1].assumptions.append(hypothesis)

    def mark_imported(self) -> None:
        """Let the names declared so far be declared again."""
        self._blocks[-1].declared_at.clear()
        self._blocks[-1].layer += 1
        self._blocks[-1].used = list(self._blocks[-1].notations)

    def mark_broken(self, name_tokens: Sequence[Token], location: Location) -> None:
        """Make every use of a name an error that points at its failed declaration. What is no name is ignored."""
        if not name_tokens:
            return
        try:
            name = name_of(name_tokens)
        except ReadFailure:
            return
        self.break_name(name, location)

    def break_name(self, name: Name, location: Location) -> None:
        self._give(name, Broken(location))

    def next_serial(self, name: Name) -> int:
        self._serials[name] += 1
        return self._serials[name] - 1

    def meanings(self) -> dict[Name, Meaning]:
        found: dict[Name, Meaning] = {}
        for block in self._blocks:
            found |= block.meanings
            for name in block.sets:
                found.pop(name, None)
        return found

    def layer_of(self, name: Name) -> int:
        return next((block.layers[name] for block in reversed(self._blocks) if name in block.layers), -1)

    def notations(self) -> tuple[Notation, ...]:
        return tuple(notation for block in self._blocks for notation in block.notations)

    def table_names(self) -> set[Name | None]:
        return {notation.pattern.name for notation in self.notations()} - {None}

    def sets(self) -> dict[Name, Size]:
        return {name: size for block in self._blocks for name, size in block.sets.items()}

    def times(self) -> tuple[Symbol, ...]:
        return tuple(time for block in self._blocks for time in block.times)

    def runs(self) -> dict[Name, tuple[Visited, Run]]:
        return {stem: each for block in self._blocks for stem, each in block.runs.items()}

    def draws(self) -> dict[Name, Draw]:
        return {name: draw for block in self._blocks for name, draw in block.draws.items()}

    @property
    def has_sets(self) -> bool:
        """Whether any set, pattern, policy, or index that is no state is declared."""
        return any(
            block.sets
            or block.runs
            or block.notations
            or any(index.size != STATES for index in block.states)
            or any(symbol.entry for symbol in block.symbols)
            for block in self._blocks
        )

    def _set_sizes(self) -> set[Size]:
        return {size for block in self._blocks for size in (*block.sets.values(), *(i.size for i in block.states))}

    def sizes(self) -> set[Size]:
        """Those of the declared symbols."""
        return {
            size for block in self._blocks for each in (*block.symbols, *block.sequences) for size in each.shape.sets
        }

    def size_names(self) -> set[str]:
        return {STATES} | {name for size in self.sizes() | self._set_sizes() for name in names_of(size)}

    def context(self) -> Context:
        return Context(
            symbols=tuple(symbol for block in self._blocks for symbol in block.symbols),
            states=tuple(state for block in self._blocks for state in block.states),
            assumptions=tuple(relation for block in self._blocks for relation in block.assumptions),
            laws=tuple(law for block in self._blocks for law in block.laws),
            functions=tuple(function for block in self._blocks for function in block.functions),
            times=self.times(),
            sequences=tuple(sequence for block in self._blocks for sequence in block.sequences),
        )


def _declared_twice(name: str, first: Location, second: Location) -> ReadFailure:
    return ReadFailure(
        second,
        f"`{name}` is already declared, at {first}; "
        "to give it another meaning for a while, put `% etd: begin` and `% etd: end` around that part",
    )
