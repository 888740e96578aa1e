"""Writes a proof as JSON, in the form that `kernel.replay` reads."""

from collections.abc import Sequence
from typing import Any

from etd_sym.kernel.polynomial import DELTA, UNIT, Atom, Index, Polynomial, flatten
from etd_sym.prove.core.proof import Proof, in_order


def certificate_of(proofs: Sequence[Proof]) -> dict[str, Any]:
    writer = _Writer()
    lines: list[Any] = []
    position_of: dict[Proof, int] = {}
    first_line_for: dict[Any, int] = {}
    for proof in in_order(*proofs):
        # A fact that was found twice is written once.
        position_of[proof] = first_line_for.setdefault(proof.fact, len(lines))
        if position_of[proof] == len(lines):
            premises = [position_of[premise] for premise in proof.premises]
            lines.append([proof.rule, premises, writer.value(proof.arguments), proof.conclusion])
    return {"atoms": writer.descriptions, "lines": lines}


class _Writer:
    def __init__(self) -> None:
        self.descriptions: list[Any] = []
        self._positions = {DELTA: 0, UNIT: 1}

    def value(self, argument: Any) -> Any:
        match argument:
            case Atom():
                return {"atom": self._atom(argument)}
            case Index():
                return {"index": _index(argument)}
            case Polynomial():
                return {"polynomial": self._polynomial(argument)}
            case list() | tuple():
                return [self.value(item) for item in argument]
        return argument

    def _atom(self, atom: Atom) -> int:
        if atom not in self._positions:
            content = atom.label if atom.operation == "symbol" else self._polynomial(atom.argument)
            self.descriptions.append([atom.operation, [slot.size for slot in atom.slots], content])
            self._positions[atom] = len(self._positions)
        return self._positions[atom]

    def _polynomial(self, polynomial: Polynomial) -> list[Any]:
        return [
            [number.numerator, number.denominator, [[self._atom(a), *map(_index, own)] for a, own in flatten(term)]]
            for term, number in sorted(polynomial.terms.items())
        ]


def _index(index: Index) -> str:
    return f"{'#' if index.bound else ''}{index.size}|{index.name}"
