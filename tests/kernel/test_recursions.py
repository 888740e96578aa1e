"""The timed nodes mean what they say, and a recursion gives its two laws and nothing else."""

from dataclasses import replace
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from etd_sym import terms as t
from etd_sym.evaluate.walk import NoValue
from etd_sym.kernel.atoms import Substitution, apply, is_whole, slots_for, symbol, symbols_in
from etd_sym.kernel.polynomial import ONE, ZERO, Index, Rejected, constant, entry
from etd_sym.kernel.recursions import COUNT, Recursion, state_over
from etd_sym.kernel.replay import Replayer
from etd_sym.kernel.rules import infer
from etd_sym.kernel.statements import Statement, Translator, atom_of
from etd_sym.prove.certificate import certificate_of
from etd_sym.prove.core.proof import by
from tests.kernel.semantics import Semantics, exact_entries, written_out
from tests.random_terms import COLUMN, NATURALS, SHAPES, SYMBOLS, TIMED_NODES, random_assignment, random_term

NOUGHT, UNITY = t.zero(t.SCALAR), t.ones(1)
X, (M, N), V = t.Symbol("x"), NATURALS, t.Symbol("v", COLUMN)
J, K = (t.Symbol(name, kind=t.Kind.NATURAL, serial=1000) for name in "jk")
Z = t.Symbol("z_{#1}")
x, m, n = map(Translator(), (X, M, N))
OUTER, INNER = (entry(symbol(f"whole bound {depth}", [])) for depth in (0, 1))


def total(variable, lower, upper, body):
    return t.Accumulate("sum", variable, lower, upper, body)


def step(relation, **context):
    return t.Step("a.1", relation, t.Context((X, M, N), **context), t.Location("a.tex", 1, 1))


def at_least_zero(*polynomials):
    return frozenset(Statement(">=", each) for each in polynomials)


@pytest.mark.parametrize("seed", range(4))
def test_a_timed_term_has_the_value_and_the_domain_that_it_has_written_out(seed):
    rng, symbols, compared, undefined = Random(seed), (*SYMBOLS, *NATURALS), [], 0
    for _ in range(80):
        slow = (t.MatrixLiteral, t.Norm, t.Power, "sqrt")  # iterated, they give numbers that are too long
        term = random_term(rng, rng.choice(SHAPES[:4]), 3, symbols, leave_out=slow, also=TIMED_NODES * 3)
        assignment = random_assignment(rng, symbols, sizes={"S": rng.choice([1, 2, 2]), "k": 1})
        translator = Translator()
        try:
            *needs, _ = translator.goals(t.Relation(term, "=", term))
        except Rejected:
            continue
        semantics, conditions = Semantics(assignment, [term]), translator.conditions(term)
        is_promised = all(map(semantics.holds, needs)) and all(is_shown(each, semantics) for each in conditions)
        try:
            expected = exact_entries(*written_out(term, assignment))
        except NoValue:
            assert not is_promised, term
            undefined += 1
            continue
        # The needs speak of every state, and of every value of an operator's variable.
        assert is_promised or t.free_indices(term) or t.Iterate in map(type, t.subterms(term)), term
        assert semantics.entries(translator(term), term.shape) == expected, term
        compared += map(type, t.subterms(term))
    assert min(map(compared.count, TIMED_NODES)) >= 5
    assert undefined >= 3


def is_shown(condition, semantics):
    """At each time that a sum can reach. No trial shows what is needed of an operator's variable."""
    statements = (*condition.guards, condition.need)
    bound = sorted({atom for each in statements for atom in symbols_in(each.polynomial) if "bound" in atom.label})
    wholes = [atom for atom in bound if is_whole(entry(atom))]
    for times in product(range(-7, 14), repeat=len(wholes)):
        there = semantics.where({atom: [time] for atom, time in zip(wholes, times, strict=True)})
        if all(map(there.holds, condition.guards)) and (wholes != bound or not there.holds(condition.need)):
            return False
    return True


@pytest.mark.parametrize("count", range(-2, 4))
@pytest.mark.parametrize("law", ["start", "step"])
def test_a_law_of_a_recursion_holds_just_where_its_guard_does(law, count):
    (slot,), rate = slots_for(["S"]), symbol("parameter rate", [])
    now = entry(state_over([slot]), slot)
    recursion = Recursion(entry(rate) * now * now.total(slot) + entry(COUNT) + x, (slot,))
    values = [(COUNT, n), (recursion.start, entry(atom_of(V), slot)), (rate, x + x)]
    (fact,) = infer("recursion", [], [values, law, recursion.following, "S"])
    assignment = t.Assignment({"S": 2}, {X: t.Array.scalar(3), N: t.Array.scalar(count), V: t.Array((2, 1), (1, 2))})
    semantics = Semantics(assignment, recursions=[recursion])
    is_in_range = count <= 0 if law == "start" else count >= 0
    assert all(map(semantics.holds, fact.assumptions)) == semantics.holds(fact.statement) == is_in_range


STATE, START = entry(state_over([])), symbol("start", [])
i = Index(False, "i", "S")


@pytest.mark.parametrize(
    ("values", "law", "following", "message"),
    [
        ([(COUNT, n), (START, ONE)], "end", STATE, "no such law"),
        ([(COUNT, x), (START, ONE)], "step", STATE, "a whole number is replaced"),
        ([(COUNT, n)], "step", STATE, "not those of the recursion"),
        ([(COUNT, n), (START, ONE), (atom_of(X), ONE)], "step", STATE * x, "not those of the recursion"),
        ([(COUNT, n), (START, ONE)], "step", entry(atom_of(V), i), "an index that its values lack"),
        ([(COUNT, n), (START, ONE)], "step", entry(atom_of(V), i._replace(name="chosen s")), "an index that its"),
    ],
    ids=["a third law", "a real count", "too few", "a symbol that is no variable", "an index", "a chosen state"],
)
def test_the_rule_refuses(values, law, following, message):
    with pytest.raises(Rejected, match=message):
        infer("recursion", [], [values, law, following])


def test_two_recursions_never_define_one_function():
    """Else x(1) would be both 1 and 2. Nor does an author's function have the name of one."""
    at_one = {COUNT: ONE, START: ZERO}
    assert len({Recursion(each, ()).at(at_one) for each in (ONE, ONE + ONE, x, STATE + x)}) == 4
    ((((defined, _),),),) = Recursion(ONE, ()).at(at_one).terms
    namesake = t.Call(defined.operation.split(" ", 3)[3], 0, (UNITY, NOUGHT), UNITY)
    assert Translator()(namesake) != entry(defined)


def test_a_symbol_that_a_recursion_holds_cannot_be_replaced():
    """Else the sum of x from 1 to 1 would be 0."""
    (fact,) = infer("recursion", [], [[(COUNT, ZERO), (START, ZERO)], "step", STATE + x])
    with pytest.raises(Rejected, match="a schema would change"):
        infer("instantiate", [fact], [[(atom_of(X), ZERO)], []])


def test_only_a_recursion_gives_a_schema_that_the_file_need_not_have():
    forged = certificate_of([by("specialise", [], [">=", x])])
    with pytest.raises(Rejected, match="hypothesis that the file does not make"):
        Replayer().replay(step(t.Relation(X, ">=", NOUGHT)), forged)


@pytest.mark.parametrize(
    "value",
    [x, n * constant(Fraction(1, 2)), apply("abs", n), entry(symbol("whole v", ["S"]), i).total(i), ONE.total(i) * x],
    ids=["a real", "a half", "an atom", "a vector", "a multiple"],
)
def test_a_whole_symbol_is_replaced_by_whole_numbers_only(value):
    """Else n^2 >= n, which an induction shows, would hold of 1/2."""
    assert Substitution({atom_of(N): m * m - ONE}, {})(n) == m * m - ONE
    with pytest.raises(Rejected, match="a whole number is replaced"):
        Substitution({atom_of(N): value}, {})


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (t.At(Z, (X,)), "no whole number"),
        (t.Position(X), "no whole number"),
        (t.Raised(X, t.Divide(N, t.Number(Fraction(2)))), "no whole number"),
        (t.Iterate(X, X, X, X), "no whole number"),
        (total(K, X, N, K), "no whole number"),
        (total(K, N, X, K), "no whole number"),
        (total(X, M, N, X), "no whole number"),
        (t.Raised(V, N), "not square"),
        (t.Accumulate("product", K, M, N, V), "not of scalars"),
        (t.Iterate(X, V, X, N), "changes the shape"),
        (t.Iterate(X, total(K, M, N, X), X, N), "hides a variable"),
        (t.Iterate(X, t.Add(X, replace(X, kind=t.Kind.POSITIVE)), X, N), "one name and one number"),
    ],
)
def test_the_translation_refuses(term, message):
    with pytest.raises(Rejected, match=message):
        Translator()(term)


def test_a_whole_symbol_in_a_summand_changes_with_its_value():
    inner = Translator()(total(K, NOUGHT, N, t.Multiply(K, M)))
    assert Substitution({atom_of(M): n}, {})(inner) != inner
    assert symbols_in(Translator()(total(M, NOUGHT, N, M))).count(atom_of(M)) == 0


def test_a_law_gives_nothing_if_a_recursion_would_hide_its_variable():
    """Else "the sum of x from 1 to 1 is x, for all x" would say that one number is every number."""
    assert Translator().schemas(t.Law((X,), (), t.Relation(total(K, UNITY, UNITY, X), "=", X))) == []
    assert Translator().schemas(t.Law((M,), (), t.Relation(total(K, UNITY, UNITY, M), "=", M)))


def test_a_law_gives_nothing_if_a_premise_may_lack_a_value_inside_a_sum():
    premise = t.Relation(total(K, UNITY, N, t.Divide(UNITY, X)), ">=", NOUGHT)
    assert Translator().schemas(t.Law((), (premise,), t.Relation(X, ">", NOUGHT))) == []


def test_an_assumption_says_nothing_of_what_a_summand_needs():
    """The sum may be empty. And a series may have a value although its polynomial has another."""
    empty = t.Relation(total(K, UNITY, N, t.Divide(UNITY, X)), ">=", NOUGHT)
    assert len(Translator().hypotheses(t.Context(assumptions=(empty,)))) == 1
    series = t.Relation(total(K, UNITY, N, t.Series(None, X, X)), ">=", NOUGHT)
    assert Translator().hypotheses(t.Context(assumptions=(series,))) == []


@pytest.mark.parametrize("node", [t.Position, lambda time: t.At(Z, (N, time)), lambda time: t.Iterate(X, X, X, time)])
def test_a_position_and_a_count_must_not_be_negative(node):
    assert Statement(">=", n - m) in Translator().needs(node(t.Subtract(N, M)))


def test_the_conditions_hold_each_bound_variable_apart():
    conditions = Translator().conditions
    assert conditions(t.Raised(X, t.Negate(N))) == [(at_least_zero(n - ONE), Statement(">", x * x))]
    nested = total(J, M, N, total(K, NOUGHT, J, t.At(Z, (t.Subtract(J, K),))))
    reached = at_least_zero(OUTER - m, n - OUTER, INNER, OUTER - INNER)
    assert conditions(nested) == [(reached, Statement(">=", OUTER - INNER))]
    argument = entry(symbol("bound 0", []))
    assert conditions(t.Iterate(X, t.call("sqrt", X), X, N)) == [(at_least_zero(n - ONE), Statement(">=", argument))]


def test_a_step_is_refused_unless_each_summand_has_a_value():
    """A sum from -1 has a term before the start, although its variable has the kind of a natural."""
    proofs = certificate_of([by("number", ZERO), by("assume", ">=", OUTER)])
    from_zero, from_before = (total(K, lower, N, t.At(Z, (K,))) for lower in (NOUGHT, t.Negate(UNITY)))
    Replayer().replay(step(t.Relation(from_zero, "=", from_zero)), proofs)
    with pytest.raises(Rejected, match="have a value only under a hypothesis"):
        Replayer().replay(step(t.Relation(from_before, "=", from_before)), proofs)


def test_the_kind_of_a_sequence_is_a_law_from_time_zero():
    sequence = t.At(replace(Z, kind=t.Kind.POSITIVE), (K,))
    (law,) = t.Context(sequences=(sequence,)).laws_of_kinds
    schema = Translator().schemas(law)[-1]
    assert (schema.premises, schema.conclusion) == (
        at_least_zero(Translator()(K)),
        Statement(">", Translator()(sequence)),
    )
    proofs = [by("specialise", [(atom_of(K), n)], [">=", Translator()(K)], [">", Translator()(sequence)])]
    certificate, claim = certificate_of([by("assume", ">=", n), *proofs]), t.Relation(t.At(Z, (N,)), ">", NOUGHT)
    Replayer().replay(step(claim, sequences=(sequence,)), certificate)
    with pytest.raises(Rejected, match="hypothesis"):
        Replayer().replay(step(claim, sequences=(t.At(Z, (K,)),)), certificate)
