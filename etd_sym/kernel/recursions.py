"""Powers, iterates, and sums and products over time: each is a function that is defined by a recursion.

To the rules it is an unknown function like any other. Its name is a digest of its recursion, so no two recursions
define one function, and none is defined by way of itself. Time is no size: no index runs over it.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from etd_sym.kernel.atoms import Substitution, call, is_whole, matrix_product, slots_for, symbol, symbols_in, turned
from etd_sym.kernel.polynomial import ONE, Atom, Index, Polynomial, entry, require

COUNT = symbol("whole count", [])


class Recursion(NamedTuple):
    """The array x(n + 1) is `following`, with n for COUNT and x(n) for the `state`. Up to n = 0, x(n) is the `start`.

    It is a function of n, the start and the `parameters`. Any other symbol in `following` has its one value.
    """

    following: Polynomial
    slots: tuple[Index, ...]

    @property
    def start(self) -> Atom:
        return symbol("start", [slot.size for slot in self.slots])

    @property
    def parameters(self) -> list[Atom]:
        found = (atom for atom in symbols_in(self.following) if atom.label.startswith(("parameter", "whole parameter")))
        return sorted(found, key=lambda atom: (atom.label, atom))

    @property
    def variables(self) -> list[Atom]:
        return [COUNT, self.start, *self.parameters]

    def at(self, values: Mapping[Atom, Polynomial]) -> Polynomial:
        """Each value stands at its variable's slots, and so does the result. A variable with none stands for itself."""
        require(set(self.following.free) <= set(self.slots), "a recursion has an index that its values lack")
        arguments = [(values.get(atom, entry(atom, *atom.slots)), atom.slots) for atom in self.variables]
        return call(f"recursion {Atom('recursion', self.following, self.slots)}", arguments, self.slots)

    def law(self, name: str) -> tuple[Polynomial, Polynomial]:
        """Where the first is nonnegative, the second is 0."""
        count, now = entry(COUNT), self.at({})
        if name == "start":
            return -count, now - entry(self.start, *self.slots)
        require(name == "step", "a recursion has no such law")
        following = Substitution({state_over(self.slots): now}, {})(self.following)
        return count, self.at({COUNT: count + ONE}) - following


class Run(NamedTuple):
    """A recursion, with a value for each of its variables, and the indices at which its slots stand."""

    recursion: Recursion
    values: Mapping[Atom, Polynomial]
    indices: Sequence[Index]

    @property
    def polynomial(self) -> Polynomial:
        return self.recursion.at(self.values).rename(dict(zip(self.recursion.slots, self.indices, strict=True)))


def state_over(indices: Sequence[Index]) -> Atom:
    return symbol("state", [index.size for index in indices])


def power(base: Polynomial, count: Polynomial, start: Polynomial, own: Sequence[Index]) -> Run:
    """The base is a parameter, so that one function serves every base, and a lemma about it can be instantiated."""
    slots = slots_for([index.size for index in own])
    parameter = symbol("parameter base", [slot.size for slot in slots])
    following = matrix_product(entry(parameter, *slots), entry(state_over(slots), *slots), *turned(slots))
    return _run(Recursion(following, slots), count, start, {parameter: base}, own)


def lifted(following: Polynomial, count: Polynomial, start: Polynomial, own: Sequence[Index]) -> Run:
    """Each whole symbol of `following` becomes a parameter. Else it could not be bound, or stand in an induction."""
    slots = slots_for([index.size for index in own])
    wholes = sorted(atom for atom in symbols_in(following) if is_whole(entry(atom)) and atom != COUNT)
    parameters = {atom: symbol(f"whole parameter {number}", []) for number, atom in enumerate(wholes)}
    closing = Substitution({atom: entry(parameter) for atom, parameter in parameters.items()}, {})
    recursion = Recursion(closing(following.rename(dict(zip(own, slots, strict=True)))), slots)
    return _run(recursion, count, start, {parameter: entry(atom) for atom, parameter in parameters.items()}, own)


def _run(
    of: Recursion, count: Polynomial, start: Polynomial, rest: Mapping[Atom, Polynomial], own: Sequence[Index]
) -> Run:
    values, at_slots = {COUNT: count, of.start: start, **rest}, dict(zip(own, of.slots, strict=True))
    return Run(of, {atom: value.rename(at_slots) for atom, value in values.items()}, own)
