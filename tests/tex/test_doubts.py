"""LaTeX that an author may mean otherwise than it is read, each beside a near form that is read in silence."""

import pytest

from etd_sym.tex.document import read_text
from tests.tex.helpers import DECLARATIONS, read, steps


def parts(case):
    """Directives and then the formula, parted by ¦."""
    *directives, formula = (part.strip() for part in case.split("¦"))
    return formula, *directives


def assert_silent(case):
    document = read(*parts(case))
    assert (document.errors, document.warnings) == ((), ())


@pytest.mark.parametrize(
    ("doubtful", "plain", "message"),
    [
        (r"assume v(s) \ge \max_t v(t) - x ¦ x = y", r"assume u(s) \ge \max_t v(t) - x ¦ x = y", "choose"),
        (r"define m = \max_t v(t) ¦ assume v(s) = m ¦ x = y", "assume v(s) = a ¦ x = y", "choose"),
        (r"assume a = \min_t v(t) ¦ assume v(s) = a ¦ x = y", "assume a = b ¦ assume v(s) = a ¦ x = y", "choose"),
        (r"assume v(s) - \max_t v(t) = 0 ¦ x = y", r"assume u(s) = v(s) / \|v\|_\infty ¦ x = y", "choose"),
        (r"let t : state ¦ assume v(s) \ge v(t) ¦ x = y", r"let t : state ¦ assume v(s) \ge u(t) ¦ x = y", "choose"),
        ("define m = v(s) ¦ assume m > 0 ¦ v > 0", "define m(s) = v(s) ¦ assume m(s) > 0 ¦ v > 0", "choose"),
        (
            r"let r_t : real ¦ define g = 2 r_t ¦ \sum_{t \ge 0} \gamma^t g = 1",
            r"let r_t : real ¦ define g = 2 r_t ¦ \sum_{k \ge 0} \gamma^k g = 1",
            "does not vary",
        ),
        (r"let p_{ij} : real ¦ \sum_j p_{ij} = 1", r"let p_{min} : real ¦ \sum_i p_{min} = 1", "does not vary"),
        ("let v_s : real ¦ v_s = v(s)", "let w_s : real ¦ w_s = v(s)", "nothing to do"),
        ("let A^{-1} : matrix ¦ A A^{-1} = I", "let A^* : matrix ¦ A A^* = I", "nothing to do"),
        (
            r"assume 0 \le x \le y ¦ x^2 \le y^2 \text{ whenever } x \ge 0",
            r"assume x \ge 0 ¦ assume y = 2 x ¦ x^2 \le y^2 \text{ whenever } x \ge 0",
            "more values",
        ),
        (r"|x| = x; \quad x > 0", r"x > 0; \quad y > 0", "a claim of its own"),
        (r"x > 0, \quad |x| = x", r"\gamma < 1, \quad |\gamma| < 1 + x^2", "a claim of its own"),
        (r"x / x = 1, \\ x \ne 0", r"x^3 = 1, \\ x = 1", "a claim of its own"),
        (r"a = a \le |x| + a, \quad x > 0", r"a = a \le |x| + a, \quad y^2 + b^2 \ge 0", "a claim of its own"),
        (r"x = y + a, \quad a := 2 b", r"define c = 2 b ¦ x = y + c, \quad c := 2 b", "a claim of its own"),
        (r"x &> 0 \intertext{implies} x^3 &> 0", r"x &> 0 \intertext{and} y &> 0", "premises 1"),
        (r"x &> 0, \\ \intertext{which gives} x^3 &> 0", r"x &> 0 \intertext{which gives} &> -1", "premises 1"),
        (r"premises 2 ¦ x > 0 \implies x^2 < 0 < 1", r"premises 1 ¦ x > 0 \implies x^2 < 0 < 1", "past the arrow"),
        (r"premises 1 ¦ |x| = x, \quad x > 0", r"premises 1 ¦ |x| = x \implies x > 0", "other way round"),
        (r"let \sigma : real ¦ \sigma(x + y) = a", r"let \sigma : real ¦ \sigma \, (x + y) = a", "as a product"),
        ("let h : real ¦ h(x + y) = a", "let h : real ¦ h(1 - h) = a", "as a product"),
        (r"let \rho : real ¦ \rho(A + P) = A", r"let \rho : real ¦ \rho(x + y) = a", "as a product"),
        (r"let \lambda_1 : real ¦ \lambda_1(A P) = A", r"let \lambda : real ¦ \lambda(I - P) = A", "as a product"),
        ("define w = x + y ¦ w(2 x) = a", "define w = x + y ¦ w(1 - x) = a", "as a product"),
        ("x(2) - x(1) = y", "2(2) x = y", "as a product"),
        (r"\|v\|2 = x", r"2\|v\| = x", "as a product"),
        ("let e : real ¦ x = 1e-3", "let e : real ¦ x = 2e - 3", "as a product"),
        (r"\max_s [v(s)]^2 = 1", r"\max_s (v(s))^2 = 1", "takes all of"),
        (r"\max_s [v(s)] u(s) = 1", r"\max_s [v(s) u(s)] = 1", "takes all of"),
        (r"\mathbb{E}_{s \sim u}\{v(s)\}^2 = 1", r"\mathbb{E}_{s \sim u}[v(s)]^2 = 1", "whole expectation"),
        (r"\max_s |u - v| \le u", r"\max_s |u - v|(s) \le x", "stays whole"),
        (r"\mathbb{E}_{s \sim u} v = v", r"\mathbb{E}_{s \sim u} x = x", "stays whole"),
        (r"1 / \sum_s v(s) \cdot x = y", r"1 / \sum_s v(s) u(s) = y", "the denominator"),
        (r"let \hat{f} : real ¦ \hat{f}(x + y) = a", r"let \sigma : real ¦ \sigma^2(1 - x) = a", "as a product"),
        ("let f : real ¦ f^{-1}(x) = a", "let f : real ¦ f^{-1} x = a", "as a product"),
        (r"assume v(s) \ge \sum_t v(t) / S ¦ x = y", r"assume v(s) \ge \sum_t P(s, t) v(t) ¦ x = y", "choose"),
        (
            r"assume v = u + \gamma P v ¦ \lim_{\gamma \to 1} (1 - \gamma) v = 0",
            r"define w = u + \gamma P v ¦ \lim_{\gamma \to 1} (1 - \gamma) w = 0",
            "does not vary",
        ),
        (
            "assume y = 2 x ¦ define f(x) = x y ¦ f(a) = b",
            "assume y = 2 a ¦ define f(x) = x y ¦ f(a) = b",
            "does not vary",
        ),
        ("v^1(s) = u(s)", "v^2(s) = u(s)", "as a power"),
        ("(a) x = y", "(a + b) x = y", "as a factor"),
        (r"(1) + (2) \le x", r"(-1) + (2)^2 \le x", "not as a label"),
        (r"x < 0,5 < y", r"x < 0, 5 < y", "decimal"),
        (r"\|[x \ y]\| = a", r"\|[x \, y]\| = a", "one term"),
        (r"\|(1 \; -1)\| = a", r"\|(1 \; - \; x)\| = a", "one term"),
        (r"|I - \gamma P| \ne 0", r"|A P| \le |A| |P|", "determinant"),
        (r"assume |A| > 0 ¦ x = y", "|P| = P", "determinant"),
        (r"A^\top A \ge 0", r"A^\top \ge 0", "semidefinite"),
        (r"u u^\top \le \|u\|^2 I", r"P \le \mathbf{1} \mathbf{1}^\top", "semidefinite"),
        (r"\begin{pmatrix} x & y \\ y & a \end{pmatrix} > 0", r"A^\top A = I", "semidefinite"),
        (r"x \overset{d}{=} y", r"x \overset{(d)}{=} y", "does not change the sign"),
        (r"x \overset{\mathbb{E}}{=} y", r"x \overset{\text{def}}{=} y", "does not change the sign"),
        (r"\underbrace{x}_{\text{positive}} = y", r"\underbrace{x}_{\text{noise}} = y", "not checked"),
        (r"x = y \quad \text{(invertibility)}", r"x = y \quad \text{(by invertibility)}", "not assumed"),
        (
            r"x = y \quad \text{(nonnegativity of $x$)}",
            r"x = y \quad \text{(nonnegativity of $\gamma$)}",
            "not assumed",
        ),
        (r"x = y \quad \text{using positive $x$}", r"x = y \quad \text{(nonnegativity of norms)}", "not assumed"),
        (r"x = y \quad \text{(symmetry of $A$)}", r"x = y \quad \text{(symmetry)}", "not assumed"),
        (r"x = y \tag{unregularized}", r"x = y \tag{Primal}", "not assumed"),
    ],
)
def test_the_reading_stays_with_a_warning(doubtful, plain, message):
    document = read(*parts(doubtful))
    assert document.errors == ()
    assert document.warnings
    assert all(message in warning.message for warning in document.warnings)
    assert_silent(plain)


@pytest.mark.parametrize(
    ("refused", "plain"),
    [
        (r"\gamma^{\mathrm{T}} = 1", r"(u^{\mathrm{T}} v)^{\mathrm{T}} = 1"),
        (r"x = y \quad -(1)", r"x = y \quad - 1"),
        (r"(a) \ x = y", r"(c) \quad x = y"),
        (r"x = y \; (2a)", r"x = y (2a)"),
        (r"\boxed{x = y} \boxed{a = b}", r"\boxed{x = y}, \boxed{a = b}."),
        (r"x = y, \quad a > 0 \\ = 2", r"x + 1 = y, \quad a + b = 2 b \\ = 2"),
        (r"x = y \tag{undiscounted}", r"x = y \tag{Discounted Return}"),
        (r"\underbrace{x = y}_{(1)} \, {\color{red} a = b}", r"{\color{red} x = y} + a"),
        (r"u = {}^t A v", r"u =^{(a)} A v"),
        (r"u = A \, {}^\top P v", r"u = A{}^\top P v"),
        (r"x = 0.33...", "x = 0.33."),
        (r"let o, r : real ¦ x = y \, or \, a = b", r"let o, r : real ¦ x = o \, r"),
        (r"u \ne v \quad \forall s", r"u(s) \ne v(s) \quad \forall s"),
        (r"v(s) = y \text{ for an } s \in \mathcal{S}", r"v(s) = y \text{ for } s \in \mathcal{S}"),
        (r"v(s) = y \text{ for terminal } s \in \mathcal{S}", r"v(s) = y \text{ for all states } s \in \mathcal{S}"),
        (r"x = y \text{ for positive } x \in \mathbb{R}", r"u = v \text{ for all vectors } v \in \mathbb{R}^S"),
        (r"x = y \text{ divided by } a", r"x = y \quad \text{dividing by } a"),
        (r"x \le y \quad \text{by a margin}", r"x \le y \quad \text{by a lemma}"),
        (r"x = y \quad \text{at most}", r"x &= y \intertext{which is at most} &\le a"),
        (r"x = y \quad \text{which vanishes}", r"x = y \quad \text{(the sum vanishes)}"),
        (r"x = y \quad \text{which is bounded}", r"x = y \quad \text{(bounding the sum)}"),
        (r"x = y \quad \text{since } a \\ > 0", r"x = y \quad \text{since } a > 0"),
        (r"x = y \quad \text{(columns sum to one)}", r"x = y \quad \text{(rows sum to one)}"),
        (
            r"define T(v) = A v ¦ T u = A u \quad \text{so $T$ is a contraction}",
            r"define T(v) = A v ¦ T u = A u \quad \text{($T$ is linear)}",
        ),
        (r"A = P \mathrm{(I - P)}", r"A = P \, \mathrm{I}"),
        (r"x = y \text{ - 1}", r"x = y \text{ (1)}"),
    ],
)
def test_refused(refused, plain):
    document = read(*parts(refused))
    assert document.errors
    assert document.claims[0].steps == ()
    assert_silent(plain)


@pytest.mark.parametrize(
    ("parameter", "name"),
    [(r"\boldsymbol\theta", r"v_\theta"), (r"\theta_1", r"v_{\theta_1}"), (r"\theta", r"v_\theta")],
)
def test_a_parameter_does_not_vanish_into_a_name_in_any_font(parameter, name):
    operator = rf"define J({parameter}) = u^\top {name} + u^\top {parameter}"
    assert (
        "does not change"
        in read("J(u) = 1", r"let \boldsymbol\theta, v_\theta, v_{\theta_1} : vector", operator).errors[0].message
    )


@pytest.mark.parametrize(
    ("directive", "text", "message"),
    [
        ("assume", "Let $v(s) > 0$ for some $s$.", "`choose`"),
        ("assume", "There is a state with\n\\[ v(s) > 0 . \\]", "`choose`"),
        ("assume", "There is more. Let $v(s) > 0$. For some $s$ it is large.", ""),
        ("assume", "Let $x > y$ for some $y$.", ""),
        ("define", r"\[ c = x \] \[ + y \]", "not this one"),
        ("define", "Let $c = x$ and $y > 0$.", ""),
    ],
)
def test_a_statement_that_goes_on_in_the_text(directive, text, message):
    document = read_text(f"{DECLARATIONS}% etd: claim first : x = y\n% etd: {directive}\n{text}")
    assert document.errors == ()
    assert [message in warning.message for warning in document.warnings] == [True] * bool(message)


def test_an_arrow_between_rows_is_assumed_as_an_implication():
    assert steps(r"x &> 0 \intertext{implies} x^3 &> 0", "premises 1") == ["x^3 > 0"]
    document = read("x = y", r"assume x > 0 \intertext{implies} y > 0")
    (law,) = document.claims[0].steps[0].context.laws
    assert (law.variables, len(law.premises), law.conclusion.left.name) == ((), 1, "y")
