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

    def law(self, is_step: bool) -> tuple[Polynomial, Polynomial]:
        """Where the first is nonnegative, the second is 0."""
        count, now = entry(COUNT), self.at({})
        if not is_step:
            return -count, now - entry(self.start, *self.slots)
        return count, self.at({COUNT: count + ONE}) - Substitution({state_over(self.slots): now}, {})(self.following)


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
    parameter, at_slots = symbol("parameter base", [slot.size for slot in slots]), dict(zip(own, slots, strict=True))
    following = matrix_product(entry(parameter, *slots), entry(state_over(slots), *slots), *turned(slots))
    recursion = Recursion(following, slots)
    return Run(
        recursion, {COUNT: count, recursion.start: start.rename(at_slots), parameter: base.rename(at_slots)}, own
    )


def lifted(following: Polynomial, count: Polynomial, start: Polynomial, own: Sequence[Index]) -> Run:
    """Each whole symbol of `following` becomes a parameter. Else it could not be bound, or stand in an induction."""
    slots = slots_for([index.size for index in own])
    at_slots = dict(zip(own, slots, strict=True))
    wholes = sorted(atom for atom in symbols_in(following) if is_whole(entry(atom)) and atom != COUNT)
    parameters = {atom: symbol(f"whole parameter {number}", []) for number, atom in enumerate(wholes)}
    closing = Substitution({atom: entry(parameter) for atom, parameter in parameters.items()}, {})
    recursion = Recursion(closing(following.rename(at_slots)), slots)
    values = {parameter: entry(atom) for atom, parameter in parameters.items()}
    return Run(recursion, {COUNT: count, recursion.start: start.rename(at_slots), **values}, own)


def with_free(own: Sequence[Index], body: Polynomial) -> list[Index]:
    """The values of a recursion are arrays over a term's own indices and over those that are free in its body."""
    others = [index for index in body.free if index not in own]
    return [*own, *sorted(others, key=lambda index: (index.size != "S", index.size, index.name))]
