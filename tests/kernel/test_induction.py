"""What an induction may take for granted, and the ways in which a certificate may try for more."""

import pytest

from etd_sym.kernel.atoms import apply, call, symbol
from etd_sym.kernel.polynomial import ONE, ZERO, Rejected, entry
from etd_sym.kernel.recursions import COUNT, state_over
from etd_sym.kernel.replay import Replayer
from etd_sym.kernel.rules import EARLIER, Fact, infer
from etd_sym.kernel.statements import Schema, Statement

N, X = symbol("whole 0 n", []), symbol("0 x", [])
n, x, horizon, earlier = entry(N), entry(X), entry(symbol("whole 0 H", [])), entry(EARLIER)


def z(time):
    return call("sequence 0 z", [(time, ())], ())


def nonnegative(*polynomials):
    return frozenset(Statement(">=", each) for each in polynomials)


def shown(polynomial, *assumed, schemas=()):
    return Fact(Statement(">=", polynomial), nonnegative(*assumed), frozenset(schemas))


def for_each_earlier(*guards):
    return Schema(frozenset([EARLIER]), nonnegative(*guards), Statement(">=", z(earlier)))


BASE, STEP = shown(z(ZERO)), shown(z(n + ONE))
HYPOTHESIS = for_each_earlier(earlier, n - earlier, horizon - earlier)
LAW = Schema(frozenset(), frozenset(), Statement(">=", x))


def induction(base=BASE, step=STEP, time=N, claim=None):
    """Of z(n) >= 0 for n <= H."""
    return infer("induction", [base, step], [time, (">=", horizon - n), claim or (">=", z(n))])[0]


def test_it_closes_the_guards_and_the_hypothesis_and_holds_from_zero():
    base, step = shown(z(ZERO), horizon), shown(z(n + ONE), n, horizon - n - ONE, schemas=[HYPOTHESIS])
    assert induction(base, step) == shown(z(n), n, horizon - n)


def test_other_assumptions_and_schemas_stay():
    assert induction(base=shown(z(ZERO), x, schemas=[LAW])) == shown(z(n), n, horizon - n, x, schemas=[LAW])
    assert induction(step=shown(z(n + ONE), x, schemas=[LAW])) == shown(z(n), n, horizon - n, x, schemas=[LAW])


@pytest.mark.parametrize(
    "arguments",
    [
        {"base": shown(z(ONE))},
        {"base": STEP},
        {"step": shown(z(n))},
        {"step": shown(z(n + ONE + ONE))},
        {"claim": (">", z(n))},
        {"claim": ("=", z(n))},
    ],
    ids=["a late base", "no base", "no step", "a double step", "a strict claim", "an equation"],
)
def test_the_base_and_the_step_are_those_of_the_claim(arguments):
    with pytest.raises(Rejected, match="not the claim's"):
        induction(**arguments)


@pytest.mark.parametrize(
    "assumed",
    [z(n + ONE), z(n), -n, n - ONE, horizon - n - ONE - ONE, horizon - n, apply("abs", n - x) - ONE],
    ids=["the goal", "the claim", "n = 0", "n > 0", "a later guard", "an earlier guard", "inside an atom"],
)
def test_no_open_assumption_speaks_of_the_time(assumed):
    """It would be needed at every earlier time, and be left at the last one only."""
    with pytest.raises(Rejected, match="speaks of the time"):
        induction(step=shown(z(n + ONE), assumed))


@pytest.mark.parametrize(
    "base", [shown(z(ZERO), horizon - n - ONE), shown(z(ZERO), n), shown(z(ZERO), schemas=[HYPOTHESIS])]
)
def test_the_base_may_take_nothing_that_the_step_may(base):
    with pytest.raises(Rejected, match="speaks of the time"):
        induction(base)


@pytest.mark.parametrize(
    "schema",
    [
        for_each_earlier(earlier, n + ONE - earlier, horizon - earlier),
        for_each_earlier(earlier + ONE, n - earlier, horizon - earlier),
        for_each_earlier(n - earlier, horizon - earlier),
        for_each_earlier(earlier, n - earlier),
        HYPOTHESIS._replace(conclusion=Statement(">", z(earlier))),
        HYPOTHESIS._replace(variables=frozenset([EARLIER, N])),
    ],
    ids=["up to n + 1", "from -1", "from any time", "no guard", "stricter", "for every n"],
)
def test_the_hypothesis_is_the_claim_from_zero_to_the_time_and_no_more(schema):
    with pytest.raises(Rejected, match="speaks of the time"):
        induction(step=shown(z(n + ONE), schemas=[schema]))


def test_a_hypothesis_for_all_times_stays_open():
    everywhen = for_each_earlier(earlier, horizon - earlier)
    assert induction(step=shown(z(n + ONE), schemas=[everywhen])).schemas == {everywhen}


def test_the_time_cannot_be_replaced_while_the_hypothesis_is_open():
    with pytest.raises(Rejected, match="a schema would change"):
        infer("instantiate", [shown(z(n), schemas=[HYPOTHESIS])], [[(N, n + ONE)], []])


def test_no_recursion_in_use_holds_the_time():
    """The function would be another at each time."""
    values = [(COUNT, ZERO), (symbol("start", []), ZERO)]
    (law,) = infer("recursion", [], [values, "step", entry(state_over([])) + n])
    with pytest.raises(Rejected, match="speaks of the time"):
        induction(step=shown(z(n + ONE), schemas=law.schemas))


((((ABS, _),),),) = apply("abs", n).terms


@pytest.mark.parametrize("time", [X, symbol("whole v", ["S"]), ABS], ids=["a real", "a vector", "an atom"])
def test_it_runs_over_a_whole_symbol(time):
    """Else x^2 >= x for every real x >= 0."""
    with pytest.raises(Rejected, match="whole number"):
        induction(time=time)


def test_it_never_runs_over_an_index():
    claim = [">=", {"polynomial": []}]
    lines = [["number", [], claim[1:], 0], ["induction", [0, 0], [{"index": "S|i"}, claim], 0]]
    with pytest.raises(Rejected, match="damaged"):
        Replayer().replay(None, {"atoms": [], "lines": lines})


def test_neither_the_claim_nor_the_time_is_the_variable_of_the_hypothesis():
    """Else the hypothesis would speak of every value of that symbol, and the claim of one."""
    with pytest.raises(Rejected, match="variable of the hypothesis"):
        induction(shown(earlier), shown(earlier - n - ONE), claim=(">=", earlier - n))
    with pytest.raises(Rejected, match="variable of the hypothesis"):
        induction(shown(x), shown(x), time=EARLIER, claim=(">=", x))
