"""Where a formula could mean two things, it gets the author's, or an error, or the manual's with a warning."""

import pytest

from etd_sym.tex.document import read_text
from etd_sym.tex.printing import reading
from tests.tex.helpers import read, steps

FEATURES = r"let \theta : vector(k)"
OPERATOR = "define T(v) = u + P v"
POLICY = (r"let r_\pi : vector", r"let \pi, \mu : real", r"define g(\pi) = 2 r_\pi")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"u(s) \, P v(s)", "u(s) (P v)(s)"),
        (r"\gamma P A v(s) u(s)", r"\gamma (P A v)(s) u(s)"),
        ("P (u - v)(s) + P A(s, s)", "(P (u - v))(s) + (P A)(s, s)"),
        ("T v(s) + P T v(s)", "(T v)(s) + (P T v)(s)"),
        ("(u^T v)^T", r"(u^\top v)^\top"),
        (r"\underset{s}{\max}\, v(s)", r"\max_s v(s)"),
        (r"\MoveEqLeft[3] \smash[t]{x} + \mathllap{y} \mathmakebox[1cm][l]{a}", "x + y a"),
        (
            r"\frac{\splitfrac{x}{+ y}}{\cramped{a}} \displaybreak[2] \\[\jot] + \mathchoice{b}{x}{x}{x}",
            r"\frac{x + y}{a} + b",
        ),
        (r"x + \discretionary{}{\hbox{$+$}}{} y \penalty100 \; a", "x + y a"),
        (r"\smashoperator[r]{\sum_{\substack{s}}} v(s) + \text{$a$}", r"\sum_s v(s) + a"),
    ],
)
def test_one_reading(written, meant):
    assert steps(f"{written} = 1", OPERATOR) == steps(f"{meant} = 1", OPERATOR)


@pytest.mark.parametrize(
    "space",
    [r"\mspace{36mu}", r"\hphantom{a}", r"\mkern18mu", r"\,\,\,", r"\enspace", r"\text{\quad}", r"\hspace{\fill}", "&"],
)
@pytest.mark.parametrize("formula", ["x = a @ y = b", "x @ y = b", "x = a @ y", "x = (a @ y)", r"x = \frac{a @ y}{2}"])
def test_a_wide_space_is_no_product(formula, space):
    document = read(formula.replace("@", space))
    assert "two readings" in document.errors[0].message
    assert document.claims[0].steps == ()


@pytest.mark.parametrize(
    ("formula", "directives", "message"),
    [
        (r"x^2 \ge 0 \; y^2 \le 0", (), "two readings"),
        (r"x &\le y \\ &-x \le y", (), "two readings"),
        (r"x &\le y \\ -x \\ &\le y", (), "two readings"),
        (r"[x \ y] [x \ y]^\top = 1", (), "two readings"),
        (r"\|[x \quad -y]\| = 1", (), "two readings"),
        (r"\begin{multlined} x = (a - b) \\ (a + b) = y \end{multlined}", (), "two readings"),
        (r"\|v(s)\|_1 \le \|v(s)\|_\infty", (), "one entry"),
        (r"P(s, s') \le 1 - P(s, s), \quad s' \ne s", ("let s' : state",), "is a state"),
        (r"x + y \\ a = b", (), "two readings"),
        (r"x = y \, (3)", (), "label or a factor"),
        (r"x = 2 [4] y", (), "label or a factor"),
        (r"(3) \le x", (), "is a label"),
        (r"0 \le v(s), u(s) \le 1", (), "both between"),
        (r"a \le x, y \le b", (), "both between"),
        (r"-a < x, 2 y < a", (), "both between"),
        (r"+ x \le y", (), "go on from another"),
        (r"P v^2(s) = 1", (), "two readings"),
        (r"P v(s)^2 = 1", (), "two readings"),
        (r"T v(s)^2 = 1", (OPERATOR,), "two readings"),
        (r"u^\top P v(s) = u^\top", (), "two readings"),
        (r"u v^\top v(s) = A", (), "two readings"),
        (r"(\gamma x)^T = 1", (), "two readings"),
        (r"v(s)^T = 1", (), "two readings"),
        (r"\|\theta\|_1 \le \|\mathbf{1}\|_2", (FEATURES,), "k may be meant"),
        (r"\sum_i \theta(i) \le \sum_i x", (FEATURES,), "k may be meant"),
        (r"g(\mu) = g(\pi)", POLICY, "does not change"),
        (r"\lambda_{\min}(A + P) = A", (r"let \lambda_\min : real",), "is a scalar"),
        (r"\log(x y) = 1", (r"let \log : real",), "no factor"),
        (r"max(x + y) = 1", ("let m : real",), "no product of letters"),
        (r"\frac{d}{dx} x^2 = x", ("let d : real",), "derivatives"),
        (r"x &\le y \\ &\vdotswithin{=} \\ &= a", (), "dots"),
    ],
)
def test_refused(formula, directives, message):
    document = read(formula, *directives)
    assert message in document.errors[0].message
    assert document.claims[0].steps == ()


def test_an_index_runs_over_the_size_that_it_is_used_for():
    (step,) = read(r"\sum_a Q(s, a) \ge \max_a Q(s, a) + \min\{x, y\}", "let Q : matrix(S, B)").claims[0].steps
    assert reading(step.relation) == r"\sum_{a = 1}^B [Q(s, a)] \ge \max_{a = 1}^B [Q(s, a)] + \min(x, y)"


def test_an_operator_takes_its_own_parameter_though_a_name_holds_it():
    assert steps(r"g(\pi) = 2 r_\pi", *POLICY)
    assert steps("h(y) = y", r"let r_{max} : real", "define h(x) = x r_{max}")


@pytest.mark.parametrize(
    ("doubtful", "plain", "directives", "message"),
    [
        (r"\max_s v(s) + u(s) \ge 0", r"\max_s [v(s)] + u(s) \ge 0", (), "outer meaning"),
        (r"\lim_{x \to 0} x^2 + x = 0", r"\lim_{x \to 0} x^2 + \lim_{x \to 0} x = 0", (), "outer meaning"),
        (r"\max_s v(s) \cdot x = 1", r"\max_s v(s) \cdot |x| = 1", (), "takes all of"),
        (r"\max_s \{v(s)\}^2 = 1", r"\max_s v(s)^2 = 1", (), "takes all of"),
        (r"\mathbb{E}_{s \sim u}[v(s)] [v(s)] = 1", r"\mathbb{E}_{s \sim u}[v(s)] x = 1", (), "does not bind"),
        (r"x &\ge 1 \\ \implies x^2 &\ge 1", r"x^2 + y^2 &\ge 0 \\ \implies x^2 + y^2 + 1 &\ge 1", (), "premises 1"),
        (r"\|v(s)\| = 1", r"\sum_s \|v(s)\| = 1", (), "one entry"),
        (r"\frac{1}{1 - x} > 0, \ |x| < 1", r"x > 0, \quad y > 0", (), "a claim of its own"),
        (
            r"\forall s: v(s) > 0 \implies u(s) > 0",
            r"v(s) > 0 \implies u(s) > 0 \ \forall s",
            ("premises 1",),
            "the whole",
        ),
        ("x(y) = 1", "x(1 - y) = 1", (), "as a product"),
        (r"x = 2 y (3)", r"x = 2 y \cdot 3", (), "as a factor"),
        (r"x = a \; y = b", r"x = a \, y = b", (), "as a product"),
        (r"P |v(s)| = A", r"|v(s)| P = A", (), "matrix times a number"),
        (r"u^\top P^T v = 1", r"u^T P^T v = 1", (), "not as a power"),
        (r"\|\theta\|_1 \le k", r"\|v\|_1 \le k", (FEATURES, "let k : real"), "the size `k`"),
        (r"\|\theta\| \le \|v\| \|\mathbf{1}\|", r"\|\theta\| \le \|v\| \|\mathbf{1}_k\|", (FEATURES,), "read as S"),
        (r"\lim_{x \to 0} d_x = 0", r"\lim_{y \to 0} d_x = 0", ("let d_x : real",), "does not vary"),
        (r"\underbrace{x}_{\ge 0} = y", r"\underbrace{x}_{=: z} = y", (), "not checked"),
        (r"x > 0 \implies x^3 > 0", r"\gamma < 1 \implies \gamma^3 < 1", (), "premises 1"),
        (r"|x| = x, \quad x > 0", r"|\gamma| = \gamma, \quad \gamma < 1", (), "a claim of its own"),
        (r"x = y \text{ for } \gamma < 1", r"x = y \text{ for } 0 \le \gamma < 1", (), "more values"),
    ],
)
def test_a_doubtful_reading_stays_with_a_warning(doubtful, plain, directives, message):
    document = read(doubtful, *directives)
    (warning,) = document.warnings
    assert message in warning.message
    assert (warning.claim, doubtful in warning.source_line) == ("claim-1", True)
    assert steps(doubtful, *directives)
    assert steps(plain, *directives)
    assert read(plain, *directives).warnings == ()


@pytest.mark.parametrize(
    ("declaration", "assumption", "warns"),
    [
        ("let s_0 : state", "v(s_0) = 0", True),
        (r"let \bar{s} : state", r"v(\bar{s}) > 0", True),
        ("let t : state", r"v(t) = \max_s v(s)", True),
        ("let s_0 : state", r"v(s_0) = 0 \quad \forall s_0", False),
        ("let s' : state", "v(s') = 0", False),
        ("let s' : state", r"v(s) \ge v(s') \quad \forall s'", True),
        ("let t : state", r"|v(t)| = \|v\|_\infty", True),
        ("choose s_0 : state", "v(s_0) = 0", False),
    ],
)
def test_an_assumption_about_a_named_state_points_to_choose(declaration, assumption, warns):
    document = read("x = y", declaration, f"assume {assumption}")
    assert ["choose" in warning.message for warning in document.warnings] == [True] * warns


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        (r"\max_s v(s) + u(s) = \lim_{x \to 0} x y", r"\max_s [v(s)] + u(s) = \lim_{x \to 0} [x y]"),
        (r"\sum_{t \ge 0} \gamma^t x + y = 1", r"\sum_{t=0}^\infty [\gamma^t x] + y = 1"),
        (r"\sum_i \theta(i) = \sum_s v(s)", r"\sum_{i = 1}^k [\theta(i)] = \sum_{s \in \mathcal{S}} [v(s)]"),
        (r"\|\theta\| = \|\mathbf{1}_S\|", r"\|\theta\| = \|\mathbf{1}_S\|"),
        (r"P (v(s)) = A", r"P (v(s)) = A"),
    ],
)
def test_the_reading_shows_reach_and_sets(formula, shown):
    (step,) = read(formula, FEATURES).claims[0].steps
    assert reading(step.relation) == shown
    assert read(shown, FEATURES).claims[0].steps[0].relation == step.relation


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (r"\Unheard x = y", "no command of that name"),
        (r"\lambda_2(A) = x", "eigenvalues"),
        (r"P_{ss'} = x", "let s' : state"),
        (r"x = \text{gap}", "if it is a remark"),
        (r"x = O(y)", "orders of magnitude"),
        (r"\min_v \|v\| = 0", "declared as a value"),
        (r"A \nsucceq P \\ \nsucceq 0", "negated"),
    ],
)
def test_advice_is_true(formula, message):
    error = read(formula).errors[0]
    assert message in error.message
    assert ": real" not in error.message


@pytest.mark.parametrize(
    ("kind", "advice"),
    [
        ("stochastc matrix", "did you mean `stochastic matrix`"),
        *((kind, "the kinds are") for kind in ("negative definite matrix", "orthogonal matrix", "row matrix")),
        *((kind, "the kinds are") for kind in ("negative real", "nonpositive vector", "bistochastic matrix")),
    ],
)
def test_a_kind_is_suggested_only_for_a_slip_of_the_fingers(kind, advice):
    assert advice in read_text(f"% etd: let G : {kind}").errors[0].message


def test_an_index_with_arguments_is_called_that():
    assert "cannot have arguments" in read_text(r"% etd: let \Gamma(M,B) : state").errors[0].message
