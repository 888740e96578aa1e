"""The two laws of a power, an iterate, a sum or a product: its start, and its last step."""

from etd_sym import terms as t
from etd_sym.prove.core.proof import by, rename
from etd_sym.prove.timing.guards import Guards
from etd_sym.prove.timing.knowledge import Known, Shown
from etd_sym.prove.timing.quantities import Quantities, Quantity
from etd_sym.prove.timing.rules import as_parameters


def at_its_start(quantities: Quantities, quantity: Quantity, guards: Guards) -> Known:
    """For a count of at most 0."""
    shape = quantity.node.shape
    unit = t.ones(1) if shape == t.SCALAR else t.Identity(shape.rows)
    value = unit if isinstance(quantity.node, t.Raised) else quantity.arguments[1]
    return _law("start", quantities, quantity, t.Relation(quantities.term(quantity), "=", value), guards)


def unrolled(quantities: Quantities, quantity: Quantity, guards: Guards) -> Known:
    """For a count of at least 1."""
    node, earlier = quantity.node, quantity.with_count(quantities.shifted(quantity.count, -1))
    before = quantities.term(earlier)
    if isinstance(node, t.Iterate):
        value = quantities.frozen(node.body, {**quantity.values, node.variable: before})
    elif isinstance(node, t.Accumulate):
        value = joined(node, before, summand(quantities, quantity, earlier.count))
    else:
        value = t.Multiply(quantity.arguments[1], before)
    return _law("step", quantities, earlier, t.Relation(quantities.term(quantity), "=", value), guards)


def summand(quantities: Quantities, quantity: Quantity, number: t.Term) -> t.Term:
    """Of a sum or a product, counted from 0."""
    node = quantity.node
    assert isinstance(node, t.Accumulate)
    time = quantities.shifted(t.Add(quantities.frozen(node.lower, quantity.values), number), 0)
    return quantities.frozen(node.body, {**quantity.values, node.variable: time})


def joined(node: t.Accumulate, first: t.Term, second: t.Term) -> t.Term:
    return t.Add(first, second) if node.operation == "sum" else t.Multiply(first, second)


def _law(which: str, quantities: Quantities, quantity: Quantity, relation: t.Relation, guards: Guards) -> Known:
    def show() -> Shown:
        (following, slots), values, indices = quantities.run(quantity)
        free = {index for value in values.values() for index in value.free if not index.is_rigid}
        parameters = as_parameters(sorted(free - set(slots)))
        listed = [[atom, value.rename(parameters)] for atom, value in values.items()]
        law = guards.settled(by("recursion", listed, which, following, *(slot.size for slot in slots)))
        placing = dict(zip(slots, indices, strict=True)) | {new: old for old, new in parameters.items()}
        return Shown(relation, [rename(law, placing)])

    return Known(relation, show)
