"""Each condition and sign that test_rules.py leaves open. benchmarks/campaign/weaken.py sees that none is missed."""

from fractions import Fraction

import pytest

from etd_sym import terms as t
from etd_sym.kernel.atoms import MAX_INDICES, apply, identity, matrix_product, split, symbol
from etd_sym.kernel.polynomial import (
    MAX_COEFFICIENT_BITS,
    MAX_FACTORS,
    ONE,
    ZERO,
    Index,
    Polynomial,
    Rejected,
    constant,
    delta,
    entry,
    monomial,
)
from etd_sym.kernel.replay import Replayer
from etd_sym.kernel.rules import Fact, infer
from etd_sym.kernel.statements import Statement, Translator

i, j, bound = Index(False, "i", "S"), Index(False, "j", "S"), Index(True, "0", "S")
X = symbol("x", [])
x, y, v, A = entry(X), entry(symbol("y", [])), entry(symbol("v", ["S"]), i), entry(symbol("A", ["S", "S"]), i, j)
A_SQUARED_LESS_I = matrix_product(A, A, j, i) - delta(i, j)


def conclusions(rule, premises, arguments):
    return infer(rule, [Fact(Statement(*premise), frozenset()) for premise in premises], arguments)


@pytest.mark.parametrize(
    ("rule", "premises", "arguments", "signs"),
    [
        ("instantiate", [(">=", x)], [[(X, y)], []], ">="),
        ("add", [("=", x), ("=", y)], [], "="),
        ("scale", [("=", x)], [y], "="),
        ("weaken", [("=", x)], [], ">="),
        ("squeeze", [(">=", x), (">=", -x)], [], "="),
        ("rename", [(">=", v)], [[(i, j)]], ">="),
        ("definition", [], [v + ONE], "="),
        ("congruence", [("=", x - y)], ["sqrt", x], "="),
        ("reciprocal", [(">", x * x)], [x], "="),
        ("square_root", [(">=", x)], [], ">= ="),
        ("absolute_value", [], [x], ">= ="),
        ("step", [], [x], "= = >"),
        ("specialise", [], [[(X, y)], (">", x), (">=", x * x)], ">="),
        ("minimum", [], [v, i], ">= >= = ="),
        ("inverse", [("=", A_SQUARED_LESS_I)], [A, A, i, j], "= = ="),
        ("null_vector", [], [A, i, j], "="),
        ("neumann", [("=", ZERO), (">=", A + A), (">", ONE), (">", ONE - A.total(j))], [A, i, j], "= > >="),
    ],
)
def test_the_signs_of_a_rules_conclusions(rule, premises, arguments, signs):
    assert [fact.statement.sign for fact in conclusions(rule, premises, arguments)] == signs.split()


@pytest.mark.parametrize(
    ("rule", "premises", "arguments", "message"),
    [
        ("guess", [], [], "no rule"),
        ("inverse", [(">=", A_SQUARED_LESS_I)], [A, A, i, j], "premise"),
        ("rename", [(">=", v.total(i))], [[(bound, i)]], "unlike"),
        ("minimum", [], [v, bound], "acts along a bound index"),
    ],
)
def test_a_rule_says_why_it_refuses(rule, premises, arguments, message):
    with pytest.raises(Rejected, match=message):
        conclusions(rule, premises, arguments)


CHOSEN = Index(False, "chosen 0 s", "S")
AT_CHOSEN, ROW_AT_CHOSEN = v.rename({i: CHOSEN}), A.rename({i: CHOSEN})
ROW_OF_SQUARE = matrix_product(ROW_AT_CHOSEN, ROW_AT_CHOSEN, j, CHOSEN) - delta(CHOSEN, j)
ROW_SHRINKS = [("=", ZERO), (">=", ROW_AT_CHOSEN + ROW_AT_CHOSEN), (">", ONE), (">", ONE - ROW_AT_CHOSEN.total(j))]


@pytest.mark.parametrize(
    ("rule", "premises", "arguments"),
    [
        ("rename", [(">=", AT_CHOSEN)], [[(CHOSEN, i)]]),
        ("rename", [(">=", AT_CHOSEN)], [[(CHOSEN, CHOSEN._replace(name="chosen 0 t"))]]),
        ("total", [(">=", AT_CHOSEN)], [CHOSEN]),
        ("total", [(">=", ROW_AT_CHOSEN)], [j, CHOSEN]),
        ("positive_sum", [(">", AT_CHOSEN), (">", ONE), (">", ONE.total(i))], [CHOSEN]),
        ("minimum", [], [AT_CHOSEN, CHOSEN]),
        ("congruence", [("=", AT_CHOSEN)], ["min", AT_CHOSEN, CHOSEN]),
        ("inverse", [("=", ROW_OF_SQUARE)], [ROW_AT_CHOSEN, ROW_AT_CHOSEN, CHOSEN, j]),
        ("null_vector", [], [ROW_AT_CHOSEN, CHOSEN, j]),
        ("injective", [("=", apply("null", ROW_AT_CHOSEN, j, CHOSEN))], [ROW_AT_CHOSEN, j, CHOSEN]),
        ("neumann", ROW_SHRINKS, [ROW_AT_CHOSEN, CHOSEN, j]),
    ],
)
def test_what_holds_at_a_chosen_state_is_not_taken_for_all_states(rule, premises, arguments):
    with pytest.raises(Rejected, match="chosen state"):
        conclusions(rule, premises, arguments)


def test_what_holds_at_all_states_holds_at_a_chosen_one():
    (fact,) = conclusions("rename", [(">=", v)], [[(i, CHOSEN)]])
    assert fact.statement == Statement(">=", AT_CHOSEN)


def test_cases_may_depend_on_a_chosen_state_but_on_no_other():
    first, second = (
        Fact(Statement(">=", y), frozenset([Statement(*s)])) for s in ((">=", AT_CHOSEN), (">", -AT_CHOSEN))
    )
    assert not infer("cases", [first, second], [AT_CHOSEN])[0].assumptions
    with pytest.raises(Rejected, match="depends on a state"):
        infer("cases", [first, second], [ROW_AT_CHOSEN])


def test_a_chosen_state_changes_its_size_in_the_assumptions_too():
    (supposed,) = infer("assume", [], [">", AT_CHOSEN])
    (resized,) = infer("instantiate", [supposed], [[], [("S", "k")]])
    assert resized.assumptions == {resized.statement}
    assert resized.statement.polynomial.free == (CHOSEN._replace(size="k"),)


def test_congruence_puts_the_equal_argument_in():
    (fact,) = conclusions("congruence", [("=", v - x)], ["min", v, i])
    assert fact.statement.polynomial == apply("min", v, i) - apply("min", x, i)


def test_a_symbol_replaced_by_an_entry_needs_its_assumptions_at_every_state():
    at = v.rename({i: Index(False, "parameter", "S")})
    (supposed,) = infer("assume", [], [">=", x])
    (root, _) = infer("square_root", [supposed], [])
    (fact,) = infer("instantiate", [root], [[(X, at)], []])
    assert fact == Fact(Statement(">=", apply("sqrt", at)), frozenset([Statement(">=", at)]))


def test_a_parameter_is_not_one_that_an_assumption_ranges_over():
    """Else "x >= v(s) for all s" would become v(s) >= v(s)."""
    at = v.rename({i: Index(False, "parameter", "S")})
    largest = Fact(Statement(">=", x - v.total(i)), frozenset([Statement(">=", x - at)]))
    with pytest.raises(Rejected, match="already in use"):
        infer("instantiate", [largest], [[(X, at)], []])


def test_an_atom_has_few_parameters():
    indices = [Index(False, name, "S") for name in "abcde"]
    with pytest.raises(Rejected, match="too many states"):
        apply("abs", entry(symbol("T", ["S"] * 5), *indices))


def test_a_product_has_a_limited_size():
    longest = Polynomial([(monomial([(X, ())] * MAX_FACTORS), 1)])
    wide = Polynomial((monomial([(symbol(str(number), []), ())]), 1) for number in range(225))
    large = constant(2 ** (MAX_COEFFICIENT_BITS // 2))
    for factor, message in ((longest, "too many factors"), (wide, "too many terms"), (large, "too long")):
        with pytest.raises(Rejected, match=message):
            factor * factor
    with pytest.raises(Rejected, match="too many factors"):
        monomial([(X, ())] * (MAX_FACTORS + 1))


@pytest.mark.parametrize(
    ("operation", "sizes", "message"),
    [
        ("inverse", "S", "other indices"),
        ("inverse", "SA", "not square"),
        ("inverse 2", "SAS", "other indices"),
        ("null 2", "SAAS", "not square"),
        ("call 1 1 T", "S", "other indices"),
        ("inverse 1", "SS", "no operation"),
        ("min 2", "SS", "no operation"),
        ("call 1 1", "SS", "no operation"),
        ("delta", "SS", "no operation"),
        ("symbol", "S" * (MAX_INDICES + 1), "too many indices"),
    ],
)
def test_an_atom_in_a_certificate_has_the_slots_that_it_acts_along(operation, sizes, message):
    with pytest.raises(Rejected, match=message):
        Replayer().facts({"atoms": [[operation, list(sizes), []]], "lines": []})


ROW, COLUMNS = split("row", "S×A"), split("column", "S×A")
M = entry(symbol("M", ["S", "A", "S", "A"]), *ROW, *COLUMNS)
MIXED = entry(symbol("w", ["S", "A"]), COLUMNS[0], ROW[1])
K = Index(False, "i", "k")
OVER_K, AT_PAIR = entry(symbol("w", ["k"]), K), entry(symbol("q", ["S", "A"]), *split("i", "S×A"))
TO_PAIRS = [[], [("k", "S×A")]]


def shrinking(weights):
    moved = weights.rename(dict(zip(COLUMNS, ROW, strict=True)))
    return [("=", ZERO), (">=", M + M), (">", weights), (">", moved - (M * weights).total(*COLUMNS))]


def test_the_rules_for_matrices_take_pairs():
    inverse = apply("inverse 2", M, *ROW, *COLUMNS)
    *_, at_least = conclusions("neumann", shrinking(ONE), [M, *ROW, *COLUMNS])
    resolvent = apply("inverse", identity(*ROW, *COLUMNS) - M, *ROW, *COLUMNS)
    assert at_least.statement.polynomial == resolvent - identity(*ROW, *COLUMNS)
    swapped = dict(zip(ROW + COLUMNS, COLUMNS + ROW, strict=True))
    assert apply("inverse", M.rename(swapped), *ROW, *COLUMNS) == inverse.rename(swapped) != inverse
    assert apply("null", M.rename(swapped), *ROW, *COLUMNS) != apply("null", M, *ROW, *COLUMNS)


@pytest.mark.parametrize(
    ("rule", "premises", "arguments", "message"),
    [
        ("neumann", shrinking(MIXED), [M, *ROW, *COLUMNS], "not a positive vector"),
        ("null_vector", [], [M, *ROW, *COLUMNS[::-1]], "not square"),
        ("null_vector", [], [M, *ROW, COLUMNS[0]], "no operation"),
        ("null_vector", [], [M, *ROW, COLUMNS[0], ROW[1]], "other indices"),
        ("congruence", [("=", M)], ["min", M, *ROW], "other indices"),
        ("congruence", [("=", M)], ["call 1 0 T", M, *ROW], "other indices"),
        ("congruence", [("=", AT_CHOSEN)], ["call 1 0 T", AT_CHOSEN, CHOSEN], "chosen state"),
        ("instantiate", [(">=", OVER_K - AT_PAIR)], TO_PAIRS, "become one"),
        ("instantiate", [(">=", apply("argmin", OVER_K, K))], TO_PAIRS, "other indices"),
        ("instantiate", [(">=", apply("call 1 0 T", OVER_K, K))], TO_PAIRS, "other indices"),
        ("instantiate", [(">=", OVER_K)], [[(symbol("w", ["k"]), AT_PAIR)], [("k", "S×A")]], "wrong shape"),
        ("instantiate", [(">=", ONE.total(K))], [[], [("k", "×".join("S" * (MAX_INDICES + 1)))]], "too many sets"),
    ],
)
def test_a_rule_refuses_at_a_product(rule, premises, arguments, message):
    with pytest.raises(Rejected, match=message):
        conclusions(rule, premises, arguments)


def test_a_chosen_member_becomes_a_chosen_pair():
    (fact,) = conclusions("instantiate", [(">=", OVER_K.rename({K: CHOSEN._replace(size="k")}))], TO_PAIRS)
    assert [(index.size, index.is_rigid) for index in fact.statement.polynomial.free] == [("S", True), ("A", True)]


NUMBER, COLUMN, SQUARE = t.Symbol("x"), t.Symbol("v", t.Shape("S", 1)), t.Symbol("A", t.Shape("S", "S"))
STATE, OTHER, NOUGHT = t.Index("s", bound=True), t.Index("t", bound=True), t.Number(Fraction(0))


@pytest.mark.parametrize(
    ("term", "signs"),
    [
        (t.Power(SQUARE, -1), "="),
        (t.Power(NUMBER, -1), ">"),
        (t.Divide(COLUMN, NUMBER), ">"),
        (t.call("sqrt", NUMBER), ">="),
        (t.Norm(COLUMN, "2", COLUMN), ">="),
        (t.Expectation(STATE, t.Entry(COLUMN, (STATE,)), NUMBER), ">= ="),
        (t.Expectation(STATE, t.Entry(SQUARE, (STATE, OTHER)), NUMBER, (OTHER,)), ">= ="),
        (t.Series(None, NUMBER, None), ">"),
        (t.Series(None, SQUARE, None), ">"),
    ],
)
def test_what_it_takes_to_have_a_value(term, signs):
    needs = Translator().needs(term)
    assert [need.sign for need in needs] == signs.split()
    assert all(need.polynomial for need in needs)


@pytest.mark.parametrize(("written", "sign"), [("=", "="), ("<=", ">="), ("<", ">"), (">", ">"), ("!=", ">")])
def test_a_goal_is_as_strict_as_its_relation(written, sign):
    (goal,) = Translator().goals(t.Relation(NUMBER, written, NOUGHT))
    assert goal.sign == sign


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (t.Series(None, NUMBER, None, -1), "starts below 0"),
        (t.Entry(SQUARE, (STATE,)), "wrong number of indices"),
        (t.Multiply(SQUARE, t.Symbol("w", t.Shape("k", 1))), "do not fit"),
        (t.Power(COLUMN, 2), "not square"),
        (t.Norm(SQUARE), "a vector is needed"),
        (t.call("abs", NUMBER, NUMBER), "wrong number of arguments"),
        (t.call("sqrt", COLUMN), "do not fit it"),
        (t.call("max", COLUMN, NUMBER), "do not fit it"),
        (t.Reduce("sum", t.Index("s", chosen=True), NUMBER), "chosen state is bound"),
    ],
)
def test_an_ill_formed_term_is_refused_with_its_cause(term, message):
    with pytest.raises(Rejected, match=message):
        Translator()(term)


@pytest.mark.parametrize("sign", ["=", ">"])
def test_a_weak_hypothesis_gives_no_strong_one(sign):
    context = t.Context((NUMBER,), (), (t.Relation(NUMBER, ">=", NOUGHT),))
    step = t.Step("a.1", t.Relation(NUMBER, sign, NOUGHT), context, t.Location("a.tex", 1, 1))
    assumed = ["assume", [], [sign, {"polynomial": [[1, 1, [[2]]]]}], 0]
    with pytest.raises(Rejected, match="hypothesis"):
        Replayer().replay(step, {"atoms": [["symbol", [], "0 x"]], "lines": [assumed]})
