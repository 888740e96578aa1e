"""What `check` prints for a counterexample with time, read back by a few lines that share no code with it."""

import re
from fractions import Fraction
from functools import cache

import pytest
import sympy

import etd_sym
from etd_sym.checking import routes

TERMS = 40


@pytest.fixture(autouse=True)
def no_time_goes_on_proofs(monkeypatch):
    monkeypatch.setattr(routes._Routes, "_search", lambda self: None)


def counterexample(directives, claim):
    text = "".join(f"% etd: {line.strip()}\n" for line in f"{directives}; claim it : {claim}".split(";"))
    (step,) = etd_sym.check(text, jobs=1).to_json()["steps"]
    assert step["verdict"] == "refuted"
    return step["counterexample"]


def as_sympy(latex):
    """Sequences become functions, and side by side is a product."""
    text = re.sub(r"\\left|\\right", "", latex).replace(r"\cdot", "*")
    text = re.sub(r"([xy])_(?:\{([^{}]*)\}|(\w))", lambda at: f"{at[1]}({at[2] or at[3]})", text)
    text = text.replace(r"\frac", "(").replace("}{", ")/(")
    text = re.sub(r"\(\{([^{}]*)\}", r"((\1))", text).replace("{", "(").replace("}", ")").replace("^", "**")
    return sympy.parse_expr(text, {"x": sympy.Function("x"), "y": sympy.Function("y")}, transformations="all")


def sequences(found):
    """A term is listed, or follows the first rule that covers it."""
    listed = {as_sympy(name): sympy.Rational(value) for name, value in found["values"].items()}
    rules = [
        [as_sympy(side) for side in rule.split(" = ")]
        for text in found["continuation"].values()
        for rule in text.split(", else ")
    ]
    k = sympy.Symbol("k")
    constants = {name: value for name, value in listed.items() if name.is_Symbol and name != k}

    @cache
    def value(term):
        if term in listed:
            return listed[term]
        for target, formula in rules:
            time = term.args[0] - target.args[0].subs(k, 0)
            if target.func == term.func and time >= 0:
                there = formula.subs({k: time, **constants})
                return there.xreplace({each: value(each) for each in there.atoms(sympy.core.function.AppliedUndef)})
        raise AssertionError(f"nothing says what {term} is")

    def first(name):
        return [Fraction(str(value(sympy.Function(name)(each)))) for each in range(TERMS + 2)]

    return first("x"), first("y"), Fraction(found["values"]["c"])


@pytest.mark.parametrize(
    ("laws", "hold", "claim", "claim_holds"),
    [
        (
            r"assume x_0 = 0; assume x_{k+1} = x_k / 2 + y_k; assume 0 \le y_k \le 1",
            lambda x, y, c, k: x[0] == 0 and x[k + 1] == x[k] / 2 + y[k] and 0 <= y[k] <= 1,
            r"x_k \le 1.7",
            lambda x, y, c, k: x[k] <= Fraction(17, 10),
        ),
        (
            r"assume 0 < x_{k+1} < x_k; assume y_k = \frac{c}{k+1}",
            lambda x, y, c, k: 0 < x[k + 1] < x[k] and y[k] == c / (k + 1),
            r"x_{k+1} \le y_k",
            lambda x, y, c, k: x[k + 1] <= y[k],
        ),
        (
            r"assume y_k > 0; assume \sum_{i=0}^k y_i \le c; assume x_{k+1} \le x_k + y_k",
            lambda x, y, c, k: y[k] > 0 and sum(y[: k + 1]) <= c and x[k + 1] <= x[k] + y[k],
            r"x_k \le x_0 + c / 2",
            lambda x, y, c, k: x[k] <= x[0] + c / 2,
        ),
        (
            r"assume x_{k+2} \ge x_{k+1} + x_k; assume x_k > 0; assume y_{k+1} \ge y_k + c",
            lambda x, y, c, k: x[k + 2] >= x[k + 1] + x[k] and x[k] > 0 and y[k + 1] >= y[k] + c,
            r"x_k \le y_k",
            lambda x, y, c, k: x[k] <= y[k],
        ),
    ],
)
def test_numbers_go_on_so_that_the_assumptions_hold(laws, hold, claim, claim_holds):
    found = counterexample(f"let k, i : time; let c : positive real; let x_k, y_k : real; {laws}", claim)
    x, y, c = sequences(found)
    assert all(hold(x, y, c, k) for k in range(TERMS))
    assert not claim_holds(x, y, c, found["values"]["k"])


def test_value_iteration_goes_on_with_greedy_policies():
    found = counterexample(
        r"""use mdp; let k : time; let v_k : vector; let g_k : deterministic policy; assume v_{k+1} = T v_k;
        assume T_{g_k} v_k = T v_k; assume r(s, a) \ge 0; assume v_k \ge 0""",
        "V^{g_k} = V^*",
    )
    values, rules = found["values"], found["continuation"]
    states, actions = (range(values[name]) for name in (r"|\mathcal{S}|", r"|\mathcal{A}|"))

    def action_values(v, s):
        later = [sum(Fraction(values["P"][z][s][a]) * v[z] for z in states) for a in actions]
        return [Fraction(values["r"][s][a]) + Fraction(values[r"\gamma"]) * later[a] for a in actions]

    def listed(name, k):
        """Or the term that all the others are said to repeat."""
        repeated = re.fullmatch(rf"{name}_k = ({name}_\d)", rules[f"{name}_k"])
        return values.get(f"{name}_{k}") or (repeated and values[repeated[1]])

    v = list(map(Fraction, values["v_0"]))
    for k in range(TERMS):
        following = [max(action_values(v, s)) for s in states]
        assert min(v) >= 0
        if policy := listed("g", k):
            assert [action_values(v, s)[policy[s] - 1] for s in states] == following
        else:
            assert rules["g_k"].startswith("g_k is the first deterministic policy with T_{g_k}")
        if said := listed("v", k + 1):
            assert list(map(Fraction, said)) == following
        else:
            assert re.match(r"v_\{k\+1\} = T[ (]v_k", rules["v_k"]) or not any(following)
        v = following
