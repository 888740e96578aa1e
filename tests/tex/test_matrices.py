"""Reading and printing the notation of docs/matrices.md."""

import pytest

from etd_sym.terms import (
    Add,
    Identity,
    Inner,
    Kind,
    Multiply,
    Norm,
    Power,
    Spectral,
    Symbol,
    Transpose,
    Zero,
    conditions_of_kind,
)
from etd_sym.terms import matrices as built
from etd_sym.tex import document
from etd_sym.tex.document import read_text
from etd_sym.tex.printing import latex

DECLARATIONS = r"""
% etd: let s, s' : state
% etd: let \alpha, \mu : positive real
% etd: let A, B : matrix(d, d)
% etd: let M : positive definite matrix(d, d)
% etd: let x, y : vector(d)
% etd: let P : stochastic matrix
% etd: let p, v : vector
% etd: let \Phi : matrix(S, d)
% etd: let D : positive diagonal matrix
% etd: let z : vector(2d)
% etd: let G : matrix(2d, 2d)
"""


def read(case):
    """Directives and then a formula, parted by `;;`. In the formula, [[ and ]] enclose a pmatrix."""
    case = case.replace("[[", r"\begin{pmatrix}").replace("]]", r"\end{pmatrix}")
    *directives, formula = (part.strip() for part in case.split(";;"))
    lines = sorted([*directives, "check"], key=lambda line: line.startswith(("premises", "by ")))
    head = "".join(f"% etd: {line}\n" for line in ["begin", *lines])
    return read_text(f"{DECLARATIONS}{head}\\begin{{align}} {formula} \\end{{align}}\n% etd: end\n")


def relations(case):
    found = read(case)
    assert found.errors == ()
    return [step.relation for step in found.claims[-1].steps]


def term(case):
    return relations(f"{case} = 0")[0].left


NAMED = {symbol.name: symbol for symbol in read("x = x").claims[0].steps[0].context.symbols}
A, B, M, P, D, PHI, x, y, p, v = (NAMED[name] for name in ("A", "B", "M", "P", "D", r"\Phi", "x", "y", "p", "v"))
ROOT = Spectral("root", M)

SPELLINGS = {
    built.least_eigenvalue(M): [
        r"\lambda_{\min}(M)",
        r"\lambda_\min[M]",
        r"\lambda_{min}{(M)}",
        r"\lambda_{\text{min}}\left\{M\right\}",
        r"\lambda_{\mathsf{min}}\big(M\big)",
        r"let \lambda_{\min} : real;; \lambda_{\min}(M)",
        r"let \lambda : vector(d);; \lambda_{\min}(M)",
        r"let t : time;; let \lambda_t : real;; \lambda_{min}(M)",
    ],
    Power(built.largest_eigenvalue(M), -1): [r"\lambda_{\rm max}^{-1}(M)", r"\lambda_{\mathrm{max}}(M)^{-1}"],
    built.least_singular_value(A): [r"\sigma_{\min}(A)"],
    built.largest_singular_value(PHI): [r"\sigma_{max}(\Phi)"],
    Spectral("radius", P): [r"\rho(P)", r"let a : action;; let \rho(s, a) : real;; \rho(P)"],
    built.trace(A): [r"\operatorname{tr} A", r"\text{Tr}[A]", r"\mathbf{tr}(A)", r"\Tr(A)", "trace(A)"],
    built.spectral_norm(PHI): [r"\|\Phi\|", r"||\Phi||_2", r"\|\Phi\|_{op}", r"\|\Phi\|_{\mathrm{op}}"],
    built.line_norm(PHI, "1"): [r"\|\Phi\|_1"],
    built.line_norm(A, "inf"): [r"\|A\|_\infty", r"\|A\|_{\infty \to \infty}"],
    built.frobenius_norm(A): [r"\|A\|_F", r"\|A\|_{\text{fro}}", r"let F : real;; \|A\|_{\mathrm{F}}"],
    built.weighted_norm(P, p): [
        r"\|P\|_p",
        r"\|P\|_{2,p}",
        r"define \|v\|_p = \sqrt{\sum_s p(s) v(s)^2} for v;; \|P\|_p",
    ],
    built.weighted_norm(P, D): [r"\|P\|_D"],
    built.weighted_norm(A, B): [r"assume B : diagonal matrix;; \|A\|_B"],
    built.form_norm(x, Power(M, -1)): [r"\|x\|_{M^{-1}}"],
    built.form_product(x, y, A): [r"\langle x, y \rangle_A"],
    Norm(v, "2", D): [r"\|v\|_D"],
    Inner(v, p, D): [r"\langle v, p \rangle_D"],
    ROOT: ["M^{1/2}", r"M^{\frac12}", r"\sqrt{M}", "M^{0.5}"],
    Power(ROOT, -1): ["M^{-1/2}", r"M^{-\tfrac{1}{2}}", r"M^{\frac{-1}{2}}"],
    built.block_matrix([[x], [y]]): [r"[[ x \\ y ]]", r"\begin{bmatrix} x \\ y \\ \end{bmatrix}", "[x; y]"],
    built.block_matrix([[x], [Zero("d", 1)]]): [r"[[ x \\ 0 ]]", r"[[ x \\ \mathbf{0} ]]", r"[[ x \\ 0_d ]]"],
    built.block_matrix([[A, Zero("d", "d")], [Zero("d", "d"), Identity("d")]]): [
        r"[[ A & 0 \\ 0 & I ]]",
        r"\operatorname{diag}(A, I)",
        r"\left[\begin{array}{c|c} A & 0_{d \times d} \\ \hline \mathbf{0} & I_d \end{array}\right]",
    ],
}


@pytest.mark.parametrize(("case", "meaning"), [(each, key) for key, cases in SPELLINGS.items() for each in cases])
def test_spellings(case, meaning):
    assert term(case) == meaning


def test_a_chain_in_the_order_keeps_its_matrices_as_sides():
    first, second, third = relations(r"0 ≺ A = B \preccurlyeq I")
    assert first == built.Ordered(Zero("d", "d"), r"\prec", A).relation
    assert second.sides == (A, B)
    assert third == built.Ordered(B, r"\preceq", Identity("d")).relation
    text = DECLARATIONS + "% etd: claim one : A \\succeq B\n% etd: claim two : \\succ M\n"
    assert latex(read_text(text).claims[1].steps[0].relation) == r"B \succ M"


def test_between_numbers_the_order_is_the_plain_one():
    assert relations(r"x^\top y \succeq \mu \succ 0") == relations(r"x^\top y \ge \mu > 0")


@pytest.mark.parametrize(
    "case",
    [
        r"\mu I \preceq A \prec \dots \prec B",
        r"premises 1;; A \succ 0 \implies A + A^\top \succeq 0",
        r"\lambda_{\min}(M)^{1/2} = \lambda_{\max}^{-1/2}(M) = \sigma_{\min}^2(A) = \rho(I - \alpha A)",
        r"let \lambda_{\min} : real;; \lambda_{\min} \cdot (A + B) = \lambda_{\min}^2 \cdot (A + B)^\top",
        r"(\operatorname{tr}(A B))^{-1} = \operatorname{tr}(x^\top y) = \operatorname{tr}(I_{d + 1})",
        r"let F : real;; \|A\|_{\mathrm{F}}^2 = \|P - p \mathbf{1}^\top\| = \|P\|_{D^{-1}} = \|x\|_{\Phi^\top D \Phi}",
        r"M^{3/2} = (M^{1/2})^2 = (M^{-1})^{1/2} = (M^{-1/2})^\top",
        r"G = [[ -\alpha B & -A \\ A^\top & 0 ]] = [[ I & 0 \\ 0 & \alpha I ]] = [[ 0 & I \\ I & \mathbf{0} ]]",
        r"[[ I & 0 \\ -B A^{-1} & I ]] [[ A & 0 \\ 0 & B ]] = G",
        r"G z = (x^\top, 0^\top)^\top = [[ 0 \\ 0 ]]",
        r"[[ A & x \\ x^\top & 1 ]] \succ \mu I",
        r"[[ A & \Phi^\top \\ \Phi & I ]] \succeq 0",
        r"[[ I & 0 \\ 0 & 0 ]] [[ x \\ v ]] = [[ x \\ 0 ]]",
        r"[[ I & 0 ]] z = [[ x & y ]] [[ \alpha \\ \mu ]]",
        r"[[ [[ A & B \\ B & A ]] & z \\ 0 & 1 ]] \succeq 0",
        r"z = [x^\top \; y^\top]^\top = [[ x \\ A y ]]",
        r"\lambda_{\max} [[ 1 & 2 \\ 2 & 1 ]] = \rho [[ A & B \\ 0 & A ]] = (x^\top \, A^\top) y",
        r"A \preceq I_{d \times d} = \mathbb{I}",
        r"let C : symmetric matrix(d);; assume A : positive definite;; C = A",
        r"\sum_{i=1}^{2d} z(i) = \|(x^\top, 1)\|_\infty",
        r"let t : time;; let V_t : positive definite matrix(d, d);; \|x\|_{V_{t+1}^{-1}} \le \rho(V_t)^t",
        r"let H(x) : symmetric matrix(d, d) for x;; assume H(x) \preceq \mu I for all x;; \|H(y)\| \le \mu",
        r"let F : matrix(d, d);; define N(F) = \|F\|_{\mathrm{F}} for F;; N(A) = 1",
        r"A + M \succeq A \quad (M \succ 0)",
        r"A + M \succeq A \quad \text{(Schur complement)}",
        r"assume A \succ 0;; A + M \succeq M \quad \text{($A$ is positive definite)}",
        r"\|z\| \ge 0 \quad \forall z \in \mathbb{R}^{2d}",
    ],
)
def test_what_is_printed_reads_the_same(case):
    assert read(case).warnings == ()
    directives = [each for each in case.split(";;")[:-1] if not each.startswith("premises")]
    for relation in relations(case):
        assert relations(";;".join([*directives, latex(relation)])) == [relation]


def test_the_terms_that_have_no_notation_print_as_their_meaning():
    assert latex(conditions_of_kind(M, Kind.POSITIVE_DEFINITE)[-1]) == r"M \succ 0"
    assert latex(Spectral("form", A)) == r"\lambda_{\min}\left( \frac{A + A^\top}{2} \right)"
    inclusion = built.block_matrix([[x], [v]]).body.left.left
    assert latex(inclusion) == r"\begin{pmatrix} I_d \\ \mathbf{0}_{S \times d} \end{pmatrix}"


def test_a_name_of_the_authors_keeps_its_reading():
    assert isinstance(term(r"let \rho : real;; \rho(P)"), Multiply)
    assert isinstance(term(r"let \lambda_{\min} : real;; \lambda_{\min}(x + y)"), Multiply)
    assert isinstance(term(r"let \lambda_{\min}(A) : real;; \lambda_{\min}(A)"), Symbol)
    assert latex(term(r"define \lambda_{\max}(M) = 3;; \lambda_{\max}(M)").body) == "3"
    assert isinstance(term(r"let a : action;; let Q(s, a) : real;; \|Q\|_\infty"), Norm)
    assert isinstance(term(r"\|p^\top\|_1"), Norm)
    assert term(r"define f(a, b) = [[ a \\ b ]];; f(1, 2)").shape == (2, 1)


def test_a_declared_variance_times_an_inverse_is_a_product():
    product = term(r"let \sigma_{\max} : real;; \sigma_{\max}^2 (A^\top A)^{-1}")
    assert product.right == Power(Multiply(Transpose(A), A), -1)
    assert product.left.base.name == r"\sigma_{\max}"


def test_a_trace_before_a_matrix_is_a_factor_where_it_has_one_reading():
    assert term(r"\operatorname{tr}(A B) A") == Multiply(built.trace(Multiply(A, B)), A)
    for case in (r"\operatorname{tr}(A + B) I_d", r"\operatorname{tr}(A + B) \cdot A", r"(\operatorname{tr}(A + B)) A"):
        assert term(case).left == built.trace(Add(A, B))


def test_written_entries_give_their_count_to_what_has_no_size():
    assert term(r"(0, 0) \mathbf{1}").right.shape == (2, 1)
    assert term(r"\mathbf{1}^\top ([[ 0 & 0 \\ 0 & 0 ]] + I)").right.right == Identity(2)
    assert term(r"I + [[ 0 & 0 \\ 0 & 0 ]]").left == Identity(2)
    assert term(r"I_{d \times d} \mathbf{1}").shape == ("d", 1)


def test_a_weight_that_may_be_negative_or_full_gives_the_root_of_the_form():
    assert term(r"let W : diagonal matrix;; \|v\|_W").body.name == "sqrt"
    assert term(r"define N(v, D) = \|v\|_D for v, D;; N(v, P)").body == built.form_norm(v, P)


def test_a_block_of_zeros_takes_its_size_from_a_declared_sum():
    assert term(r"let w : vector(S + 1);; define g = [[ v \\ 0 ]];; g").shape == ("S+1", 1)


def test_a_table_of_matrices_has_the_kind_at_every_index():
    (step,) = read(r"let H(s) : positive semidefinite matrix(d, d);; H(s') = 0").claims[0].steps
    assert list(map(latex, step.context.assumptions)) == [r"H(s) = H(s)^\top", r"H(s) \succeq 0"]


@pytest.mark.parametrize("words", ["symmetric positive semi-definite", "Positive Semidefinite"])
def test_other_words_for_a_kind(words):
    assert term(f"let C : {words} matrix;; C").kind is Kind.POSITIVE_SEMIDEFINITE


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        (r"x \succeq 0", "between vectors"),
        (r"\Phi \succ 0", "square"),
        (r"A \succeq \mu", "multiply the scalar by I"),
        (r"A \not\succeq 0", "negated"),
        (r"0 \preceq A, B \preceq I", "two readings"),
        (r"A + M \succeq M \quad \text{if } A \succ 0", "does not just restate"),
        (r"A + M \succeq M \quad \text{($A$ is positive definite)}", "does not just restate"),
        (r"let C : symmetric matrix(k, m);; x = x", "square"),
        (r"assume \Phi : invertible matrix;; x = x", "square"),
        (r"let t : time;; let H_t(s) : symmetric matrix;; x = x", "`assume` that"),
        (r"let w : vector(9d);; x = x", "not a size"),
        (r"let w : vector(d - 1);; x = x", "not a size"),
        (r"\lambda_{\min}^+(M) = 0", "other eigenvalues"),
        (r"\sigma_{\min}(\Phi) = 0", "square"),
        (r"\lambda_{\min}(1 - \alpha) = 0", "takes a matrix"),
        (r"\rho(1 - \alpha) = 0", r"let \rho : real"),
        (r"let \rho(A) : real for A;; \rho(P) = 0", "the hole"),
        (r"\kappa(A) = 1", "condition numbers"),
        (r"\operatorname{det}(A) = 1", "determinants"),
        (r"\operatorname{tr} A B = 1", "how far"),
        (r"\operatorname{tr} (A - B)(A - B)^\top \ge 0", "how far"),
        (r"\operatorname{tr} (A B)^\top (A B) \ge 0", "how far"),
        (r"let \mathrm{trace} : real;; \mathrm{trace} (1 - \alpha) = 0", "no factor"),
        (r"\operatorname{tr}(A^\top A)^{-1} = 1", "on the trace or on the matrix"),
        (r"\operatorname{tr}(\Phi) = 1", "square"),
        (r"\|A\|_M = 1", "general matrix"),
        (r"define N(P, D) = \|P\|_D for P, D;; x = x", "general matrix"),
        (r"\|\Phi\|_p = 1", "square"),
        (r"\|A\|_{2,2} = 1", "not supported"),
        (r"\|P\|_{sp} = 1", "span"),
        (r"let F : real;; \|A\|_F = 1", "Frobenius"),
        (r"\|x\|_F = 1", "not declared"),
        (r"\langle A, B \rangle = 1", "inner product of matrices"),
        (r"define \|v\| = \sqrt{v^\top D v} for v;; \|P\| = 1", "two readings"),
        (r"define \|v\|_p = \sum_s p(s) |v(s)| for v, p;; \|P\|_p = 1", "two readings"),
        (r"define \|v\|_\infty = \max_s |v(s)| / p(s) for v;; \|P\|_\infty = 1", "two readings"),
        (r"define \|v\|_p = \sqrt{v^\top D v} for v;; \|P\|_p = 1", "two readings"),
        (r"x^{1/2} = x", "under a root"),
        (r"M^{1/3} = M", "not a whole number"),
        (r"[[ A & 1 \\ B & A ]] = G", "do not fit"),
        (r"[[ x \\ 0 ]] = v", "add up to S"),
        (r"[[ I & 0 \\ 0 & I ]] \succeq 0", "its size"),
        (r"(x, y) = z", "stack vectors"),
        (r"[[ x & x & x & x & x & x & x ]] = 0", "at most 6"),
        (r"[[ z \\ z \\ z \\ z \\ z ]] = 0", "too large"),
    ],
)
def test_refusals(case, reason):
    assert reason in read(case).errors[0].message


@pytest.mark.parametrize(
    ("doubtful", "plain", "reason"),
    [
        (r"M \ge \mu I", r"\|A\| B \ge \mu I", r"\succeq"),
        (r"let c(s, s') : real;; \|c\|_\infty = 1", r"\|P\|_\infty = 1", "induced norm"),
        (r"let \pi : policy;; \|\pi\|_1 = 1", r"let \pi : policy;; \|\pi\|_\infty = 1", "induced norm"),
        (r"let \phi(s) : vector(d);; \|\phi\|_\infty = 1", r"\|\Phi\|_\infty = 1", "induced norm"),
        (r"let c(s, s') : real;; \|c\|_1 = 1", r"\|P\|_1 = 1", "induced norm"),
        (r"let \sigma_{\max} : real;; \sigma_{\max}^2 (A B) x = x", r"\sigma_{\max}^2 (A B) x = x", "function"),
        (r"let \sigma_{\max} : real;; \sigma_{\max} (A B)^{-1} x = x", r"\sigma_{\max}(A B)^{-1} = 1", "function"),
        (r"let F : vector;; \|P\|_F = 1", r"\|P\|_F = 1", "Frobenius"),
        (r"let \rho : real;; \rho(P) = P", r"let \rho : real;; \rho \cdot (P) = P", "spectral radius"),
        (r"let \sigma_{\max} : real;; \sigma_{\max}(A + B) = 1", r"\sigma_{\max}(A + B) = 1", "function"),
        (r"\operatorname{tr}(A B)^2 = 1", r"\operatorname{tr}(A)^2 = 1", "on the trace"),
        (r"A + M \succeq M, \quad A \succ 0", r"A + M \succeq A, \quad M \succ 0", "claim of its own"),
    ],
)
def test_warnings(doubtful, plain, reason):
    assert reason in read(doubtful).warnings[0].message
    assert read(plain).warnings == read(plain).errors == ()


def test_the_shipped_lemmas_on_matrices_are_read_only_when_cited(monkeypatch):
    lemma = document.matrix_claims()[0].id
    assert read(f"by {lemma};; x = x").claims[0].hints == (lemma,)
    monkeypatch.setattr(document, "matrix_claims", lambda: pytest.fail("they were read"))
    assert read(f"by {document.standard_claims()[0].id};; x = x").errors == ()
