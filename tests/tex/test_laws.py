"""Unknown functions, assumptions for all values, kinds that are assumed, and the directives that a step keeps."""

import numpy as np
import pytest

from etd_sym.terms import Call, Law, Shape, symbols_in
from etd_sym.tex.printing import latex
from tests.tex.world import G, Q, a, error_of, evaluate, read, s, step_of, warnings_of

UNKNOWN = "let F(v) : vector for v"


def law_of(*directives):
    return step_of("c = c", *directives).context.laws[-1]


def test_the_spellings_of_an_unknown_function_are_one_term():
    calls = {step_of(f"{each} = v", UNKNOWN).relation.left for each in ("F u", "F(u)", "(F) u", r"F \cdot u")}
    (call,) = calls
    assert isinstance(call, Call)
    assert list(map(latex, call.arguments)) == ["u"]


def test_an_unknown_function_may_take_policies_and_tables():
    step = step_of(r"F_{\pi'}(r)(s, a) = (F_\pi Q)(s, a)", r"let (F_\pi Q)(s, a) : nonnegative real for \pi, Q")
    assert [list(map(latex, side.operand.arguments)) for side in step.relation.sides] == [[r"\pi'", "r"], [r"\pi", "Q"]]
    assert latex(step.context.laws[0]) == r"\forall \pi, Q: \quad F_\pi(Q) \ge 0"


@pytest.mark.parametrize(
    "written",
    [
        r"u \le v \implies F u \le F v for all u, v",
        r"u \le v \Rightarrow F u \le F v \quad \forall u, v \in \mathbb{R}^S",
        r"\forall u, v: \quad u \le v \implies F(u) \le F(v)",
        r"\text{If } u \le v, \text{ then } F u \le F v for all u, v",
        r"u \le v \implies F u \le F v \quad \forall u, v \in \mathbb{R}^n",
    ],
)
def test_a_law_has_variables_of_its_own(written):
    context = step_of("c = c", UNKNOWN, f"assume {written}").context
    (law,) = context.laws
    assert latex(law) == r"\forall u, v: \quad u \le v \implies F(u) \le F(v)"
    assert set(law.variables).isdisjoint(context.symbols)
    assert context.assumptions == ()


def test_without_for_all_an_implication_is_of_the_declared_symbols():
    context = step_of("c = c", UNKNOWN, r"assume u \le v \implies F u \le F v").context
    assert context.laws[0].variables == ()
    assert set(context.laws[0].premises[0].sides) <= set(context.symbols)


def test_the_coefficients_of_a_trial_formula_have_names_that_cannot_be_declared():
    for coefficient in step_of("c = c", UNKNOWN).context.symbols[-3:]:
        assert "no name" in error_of("c = c", f"let {coefficient.name} : vector")


def test_for_all_reaches_inside_definitions():
    law = law_of("define w = 2 v", r"assume w \le u for all v")
    assert symbols_in(law.conclusion.left) == list(law.variables)


@pytest.mark.parametrize(
    "ending", ["for all Q", r"\quad \forall Q", r"\quad \forall Q \in \mathbb{R}^{\mathcal{S} \times \mathcal{A}}"]
)
def test_a_law_may_range_over_a_table(ending):
    law = law_of("let F(Q) : real for Q", rf"assume F(Q) \ge Q(s, a) {ending}")
    assert [each.shape for each in law.variables] == [Shape("S×A", 1)]


@pytest.mark.parametrize(
    "quantifier",
    [
        r"\forall (s, a) \in \mathcal{S} \times \mathcal{A}",
        r"\forall s, a \in \mathcal{A}(s)",
        r"\forall (s, s') \in \mathcal{S}^2",
        r"\text{for each state-action pair } (s, a)",
        r"\forall \mu \in \Delta(\mathcal{S})",
        r"\forall \pi, Q",
    ],
)
def test_a_quantifier_that_adds_nothing_is_dropped(quantifier):
    assert step_of(rf"Q(s, a) \le \mu(s') \quad {quantifier}").dropped


@pytest.mark.parametrize(
    ("relation", "directives", "message"),
    [
        (r"c = c \quad \forall (s, a) \in \mathcal{A} \times \mathcal{S}", [], "does not just restate"),
        (r"v = v \quad \forall v \in \Delta(\mathcal{S})", [], "does not just restate"),
        (r"r(s, a) \le 1 \quad \forall r", [r"assume r(s, a) \le 1"], "more values of `r`"),
        ("c = c", [r"assume u \le v \quad \forall v \implies c > 0"], "two readings"),
        ("c = c", [r"assume \forall v: u \le v \implies c > 0"], "two readings"),
        ("c = c", [r"let d_\pi : vector", r"assume d_\pi \le v for all \pi"], "does not change with"),
        ("c = c", [r"assume c \le w for all w"], "let w : real"),
        ("c = c", ["assume v : policy"], "cannot be a `policy`"),
        ("c = c", ["assume Q(s, a) : distribution over s'"], "over indices of one entry"),
        ("c = c", ["assume v : action"], "not assumed"),
    ],
)
def test_refusals(relation, directives, message):
    assert message in error_of(relation, *directives)


def test_a_bound_on_a_symbol_does_not_narrow_a_law():
    assert "whatever else is assumed" in warnings_of("c = c", "assume c > 0", r"assume \gamma \le c for all c")


@pytest.mark.parametrize(
    ("said", "holds"),
    [
        (r"\pi : positive policy", True),
        (r"\pi : deterministic policy", False),
        (r"\sigma : deterministic policy", True),
        ("G : policy", True),
        ("Q : policy", False),
        ("G(s, a) : distribution over a", True),
        ("G(s, a) : distribution over s, a", False),
        (r"P(\cdot | s, a) : distribution", True),
        (r"\mu^\top : row distribution", True),
        (r"v^\top : row distribution", False),
        ("P : positive stochastic matrix", True),
    ],
)
def test_a_kind_that_is_assumed(said, holds):
    context = step_of("c = c", "let G(s, a) : real", f"assume {said}").context
    tests = {"=": np.allclose, ">=": np.greater_equal, ">": np.greater}
    values = [tests[each.sign](*(evaluate(side, context) for side in each.sides)) for each in context.assumptions]
    assert values
    assert all(map(np.all, values)) == holds


def test_a_lemma_takes_a_table_in_either_layout_and_a_value_with_a_sign_in_it():
    lemma = ["let G(s, a) : real", "claim lemma : Q(s, a) + c = Q(s, a) + c", "claim it : c = c"]
    document = read(*lemma, r"by lemma with \pi = G, c = \mathbb{1}\{s = s'\} + Q(s, a), Q = \pi'")
    assert document.errors == ()
    claim = document.claims[-1]
    assert [each.value.shape for each in claim.bindings] == [each.symbol.shape for each in claim.bindings]
    policy, number, _ = (evaluate(each.value, claim.steps[0].context) for each in claim.bindings)
    assert np.allclose(policy, G[3, 2])
    assert np.allclose(number, Q[s, a])


def test_the_directives_of_a_step_give_its_context_again():
    ended = ["begin", "assume c > 5", "end"]
    inner = ["begin", "let c : positive real", r"draw s' \sim P(\cdot|s, a)", r"define w = \mathbb{E}_{s'}[v(s')] u"]
    step = step_of("F w = c v", UNKNOWN, r"assume F v \ge v for all v", *ended, *inner, "assume M : stochastic matrix")
    again = step_of(latex(step.relation), *(each.text for each in step.directives), declarations=[])
    assert (again.relation, again.context) == (step.relation, step.context)
    given = [each for stated in step.directives for each in stated.gives]
    assert [each for each in given if isinstance(each, Law)] == list(step.context.laws)
    assert set(step.context.symbols) <= set(given)
