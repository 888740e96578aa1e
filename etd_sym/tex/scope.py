"""What each name means at one point of a proof file, and what is assumed there."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from etd_sym.terms import STATES, Apply, Context, Defined, Index, Kind, Location, Relation, Shape, Size, Symbol
from etd_sym.tex.names import Name, name_of
from etd_sym.tex.tokens import ReadFailure, Token, spell


@dataclass(frozen=True)
class Broken:
    """A name whose declaration could not be read."""

    location: Location


Meaning = Symbol | Index | Defined | Apply | Broken
"""An `Apply` is an operator, with its parameters as the arguments."""


@dataclass
class _Block:
    meanings: dict[Name, Meaning] = field(default_factory=dict)
    declared_at: dict[Name, Location] = field(default_factory=dict)  # the names that may not be declared again
    symbols: list[Symbol] = field(default_factory=list)
    states: list[Index] = field(default_factory=list)
    assumptions: list[Relation] = field(default_factory=list)


class Scope:
    """Nested blocks of declarations. A shadowed symbol loses its name, but stays in the context."""

    def __init__(self) -> None:
        self.warnings: dict[tuple[Location, str], None] = {}  # until the document takes them
        self._blocks = [_Block()]
        self._serials: Counter[Name] = Counter()

    def enter(self) -> None:
        self._blocks.append(_Block())

    def leave(self) -> None:
        if len(self._blocks) == 1:
            raise ValueError("no block is open")
        self._blocks.pop()

    def declare(self, name_tokens: Sequence[Token], shape: Shape, kind: Kind) -> Symbol:
        name = name_of(name_tokens)
        symbol = Symbol(spell(name_tokens), shape, kind, self.next_serial(name))
        self.bind(name, symbol, name_tokens[0].location)
        self._blocks[-1].symbols.append(symbol)
        return symbol

    def declare_state(self, name_tokens: Sequence[Token], chosen: bool = False) -> Index:
        name = name_of(name_tokens)
        state = Index(spell(name_tokens), serial=self.next_serial(name), chosen=chosen)
        self.bind(name, state, name_tokens[0].location)
        self._blocks[-1].states.append(state)
        return state

    def bind(self, name: Name, meaning: Meaning, location: Location) -> None:
        block = self._blocks[-1]
        if name in block.declared_at:
            raise ReadFailure(
                location,
                f"`{name}` is already declared, at {block.declared_at[name]}; "
                "to give it another meaning for a while, put `% etd: begin` and `% etd: end` around that part",
            )
        block.meanings[name] = meaning
        block.declared_at[name] = location

    def assume(self, relation: Relation) -> None:
        self._blocks[-1].assumptions.append(relation)

    def mark_imported(self) -> None:
        """Let the names declared so far be declared again."""
        self._blocks[-1].declared_at.clear()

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
        self._blocks[-1].meanings[name] = Broken(location)

    def next_serial(self, name: Name) -> int:
        self._serials[name] += 1
        return self._serials[name] - 1

    def meanings(self) -> dict[Name, Meaning]:
        return {name: meaning for block in self._blocks for name, meaning in block.meanings.items()}

    def sizes(self) -> set[Size]:
        """Those of the declared symbols."""
        return {size for block in self._blocks for symbol in block.symbols for size in symbol.shape.axes}

    def size_names(self) -> set[str]:
        return {STATES} | {size for size in self.sizes() if isinstance(size, str)}

    def context(self) -> Context:
        return Context(
            symbols=tuple(symbol for block in self._blocks for symbol in block.symbols),
            states=tuple(state for block in self._blocks for state in block.states),
            assumptions=tuple(relation for block in self._blocks for relation in block.assumptions),
        )
