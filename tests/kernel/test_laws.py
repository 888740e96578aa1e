"""Unknown functions and laws: what a certificate may take from them, and the ways in which it may try for more."""

from dataclasses import replace
from fractions import Fraction

import pytest

from etd_sym import terms as t
from etd_sym.kernel.atoms import apply, symbol
from etd_sym.kernel.polynomial import ONE, ZERO, Index, Rejected, entry
from etd_sym.kernel.replay import Replayer
from etd_sym.kernel.rules import infer
from etd_sym.kernel.statements import Statement, Translator, atom_of
from etd_sym.prove.certificate import certificate_of
from etd_sym.prove.core.proof import by

NOUGHT = t.Number(Fraction(0))
X, Y, C = t.Symbol("x"), t.Symbol("y"), t.Symbol("c")
U, W = t.Symbol("x", serial=1), t.Symbol("y", serial=1)
x, y, c = map(Translator(), (X, Y, C))


def f(*arguments, serial=0):
    return t.Call("f(#1)", serial, arguments, arguments[0])


MONOTONE = t.Law((U, W), (t.Relation(U, ">=", W),), t.Relation(f(U), ">=", f(W)))
ABOVE_C = t.Law((U,), (), t.Relation(f(U), ">=", C))
ORDERED, CLAIM = t.Relation(X, ">=", Y), t.Relation(f(X), ">=", f(Y))


def step(relation, assumptions=(), laws=(), symbols=(X, Y, C), functions=()):
    return t.Step("a.1", relation, t.Context(symbols, (), assumptions, laws, functions), t.Location("a.tex", 1, 1))


def arguments_for(law, *values):
    schema = Translator().schemas(law)[-1]
    statements = ((each.sign, each.polynomial) for each in (*schema.premises, schema.conclusion))
    return tuple(zip(map(atom_of, law.variables), values, strict=True)), *statements


def certificate(law, *values):
    return certificate_of([by("specialise", *arguments_for(law, *values))])


def test_a_law_serves_at_any_values_that_meet_its_premises():
    Replayer().replay(step(CLAIM, (ORDERED,), (MONOTONE,)), certificate(MONOTONE, x, y))


@pytest.mark.parametrize(
    ("assumptions", "law"),
    [
        ((), MONOTONE),
        ((ORDERED,), ABOVE_C),
        ((ORDERED,), replace(MONOTONE, premises=(t.Relation(U, ">", W),))),
        ((ORDERED,), replace(MONOTONE, premises=(*MONOTONE.premises, t.Relation(U, ">=", NOUGHT)))),
        ((ORDERED,), replace(MONOTONE, variables=(U,))),
        ((ORDERED,), replace(MONOTONE, conclusion=t.Relation(f(U, serial=1), ">=", f(W, serial=1)))),
        ((ORDERED,), replace(MONOTONE, variables=(replace(U, kind=t.Kind.POSITIVE), W))),
    ],
    ids=["no premise", "no law", "a strict premise", "a further one", "a constant", "another function", "a kind"],
)
def test_a_proof_is_refused_where_the_file_says_less(assumptions, law):
    with pytest.raises(Rejected, match="hypothesis that the file does not make"):
        Replayer().replay(step(CLAIM, assumptions, (law,)), certificate(MONOTONE, x, y))


def test_a_symbol_of_the_file_is_no_variable_of_a_law():
    """Else f(u) >= c would give f(x) >= y."""
    forged = certificate(replace(ABOVE_C, variables=(U, C)), x, y)
    with pytest.raises(Rejected, match="hypothesis"):
        Replayer().replay(step(t.Relation(f(X), ">=", Y), laws=(ABOVE_C,)), forged)


def test_a_variable_that_is_given_twice_has_one_value():
    values, *statements = arguments_for(MONOTONE, x, y)
    (fact,) = infer("specialise", [], [((atom_of(U), c), *values), *statements])
    assert [fact] == infer("specialise", [], [values, *statements])


def test_no_rule_drops_a_schema():
    (law,) = infer("specialise", [], arguments_for(MONOTONE, x, y))
    (plain,) = infer("assume", [], [law.statement.sign, law.statement.polynomial])
    for rule, premises, arguments in [
        ("add", [plain, law], []),
        ("discharge", [plain, law], []),
        ("discharge", [law, plain], []),
        ("cases", [plain, law], [x]),
        ("instantiate", [law], [[(atom_of(X), y)], []]),
    ]:
        assert infer(rule, premises, arguments)[0].schemas == law.schemas != set()


VECTOR, CHOSEN = t.Symbol("v", t.Shape("k", 1)), t.Index("z", "n", chosen=True)
AT_CHOSEN = t.Entry(t.Symbol("w", t.Shape("n", 1)), (CHOSEN,))


@pytest.mark.parametrize(
    ("premises", "conclusion", "symbols", "sizes"),
    [
        ((), t.Relation(f(U), ">=", C), [(atom_of(C), y)], []),
        ((), t.Relation(f(f(t.Add(U, C))), ">=", U), [(atom_of(C), y)], []),
        ((t.Relation(U, ">=", C),), t.Relation(f(U), ">=", U), [(atom_of(C), y)], []),
        ((), t.Relation(f(U, X), ">=", U), [(symbol("argument 0", ["2"]), ZERO)], []),
        ((), t.Relation(f(U), ">=", t.SizeOf("k")), [], [("k", "S")]),
        ((), t.Relation(f(U), ">=", t.Norm(VECTOR, "inf")), [], [("k", "S×A")]),
        ((), t.Relation(f(U), ">=", AT_CHOSEN), [], [("n", "S")]),
    ],
    ids=["a symbol", "inside atoms", "in a premise", "a marker", "a size", "an atom's size", "a chosen state's"],
)
def test_what_a_law_speaks_of_cannot_be_replaced(premises, conclusion, symbols, sizes):
    (fact,) = infer("specialise", [], arguments_for(t.Law((U,), premises, conclusion), x))
    with pytest.raises(Rejected, match="a schema would change"):
        infer("instantiate", [fact], [symbols, sizes])


def test_a_value_depends_on_no_index_that_the_law_ranges_over():
    """Else "u >= v(s) for all s gives f(u) >= 0" would need only v(s) >= v(s)."""
    for name, message in (("s", "wrong shape"), ("parameter", "already in use")):
        at = entry(symbol("v", ["S"]), Index(False, name, "S"))
        with pytest.raises(Rejected, match=message):
            infer("specialise", [], [[(atom_of(X), at)], (">=", x - at), (">=", Translator()(f(X)))])


def test_only_a_symbol_is_a_variable():
    ((((call, _),),),) = Translator()(f(X)).terms
    with pytest.raises(Rejected, match="only a symbol"):
        infer("specialise", [], [[(call, ONE)], (">=", x)])


def test_the_premises_are_the_kinds_the_conditions_and_that_those_have_a_value():
    positive = replace(U, kind=t.Kind.POSITIVE)
    law = t.Law((positive,), (t.Relation(t.Divide(positive, C), ">=", NOUGHT),), t.Relation(f(positive), ">", NOUGHT))
    (schema,), u = Translator().schemas(law), Translator()(U)
    assert schema.premises == {Statement(">", u), Statement(">", c * c), Statement(">=", u * apply("reciprocal", c))}


def test_a_series_in_a_premise_must_converge_and_one_in_a_conclusion_gives_nothing():
    series = t.Relation(t.Series(None, C, U), ">=", NOUGHT)
    (schema,) = Translator().schemas(replace(ABOVE_C, premises=(series,)))
    assert Statement(">", ONE - c * c) in schema.premises
    assert Translator().schemas(replace(ABOVE_C, conclusion=series)) == []


def test_a_law_with_a_premise_that_cannot_be_read_gives_nothing():
    numbered = t.Relation(t.Entry(VECTOR, (1,)), ">=", U)
    assert Translator().schemas(replace(ABOVE_C, premises=(numbered,))) == []


def test_a_variable_that_would_share_its_atom_with_a_constant_gives_nothing():
    constant = replace(U, kind=t.Kind.NONNEGATIVE)
    assert Translator().schemas(t.Law((U,), (), t.Relation(f(U), ">=", constant))) == []


def test_the_trial_formula_plays_no_part():
    """Nor does what it takes for that to have a value, which an assumption would otherwise give."""
    tried = t.Relation(replace(f(X), trial=t.Divide(C, X)), ">=", NOUGHT)
    assert Translator().goals(tried) == Translator().goals(t.Relation(f(X), ">=", NOUGHT))
    summed = t.Relation(replace(f(X), trial=t.Series(None, C, X)), ">=", NOUGHT)
    assert Translator().hypotheses(t.Context(assumptions=(summed,))) == Translator().goals(tried)
    assert Translator().goals(t.Relation(f(t.Divide(C, X)), ">=", NOUGHT))[0] == Statement(">", x * x)


def test_calls_are_alike_only_with_one_function_and_the_same_arguments_in_order():
    calls = [f(X), f(Y), f(X, serial=1), replace(f(X), name="g(#1)"), f(X, Y), f(Y, X), f(t.Add(X, Y), NOUGHT)]
    assert len(set(map(Translator(), calls))) == len(calls)
    assert Translator()(f(t.Add(X, Y), X)) == Translator()(f(t.Add(Y, X), X))


@pytest.mark.parametrize(
    ("symbols", "functions"), [((X, replace(X, kind=t.Kind.POSITIVE)), ()), ((X,), (f(X), f(t.Norm(VECTOR))))]
)
def test_two_declarations_never_share_an_atom(symbols, functions):
    """A function's coefficients have names that an author could give to something else."""
    shared = step(t.Relation(X, ">", NOUGHT), symbols=symbols, functions=functions)
    with pytest.raises(Rejected, match="one name and one number"):
        Replayer().replay(shared, certificate_of([by("assume", ">", x)]))
