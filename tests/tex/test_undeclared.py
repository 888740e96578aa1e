"""The lines that are offered for undeclared names, pasted as an author would paste them."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import etd_sym
from etd_sym.tex.document import read_text
from etd_sym.tex.undeclared import trials

CLAIMS = Path(__file__).parent.parent / "claims"
BELLMAN = r"V(s) = \max_a \Big[ r(s, a) + \gamma \sum_{s'} P(s' \mid s, a) V(s') \Big]"
GUESS = "  % a guess"


def text_of(*directives):
    return "".join(f"% etd: {line}\n" for line in directives)


def block_of(error):
    return error.message.split("\n")[1:]


def pasted(text, name="<text>"):
    lines = text.split("\n")
    for error in reversed(read_text(text, name).errors):
        if word := re.search(r"above the `(\w+)`", error.message):
            at = next(at for at in reversed(range(error.location.line)) if f"etd: {word[1]}" in lines[at])
            lines[at:at] = block_of(error)
    return "\n".join(lines)


def offered(*directives):
    """The lines without their prefix, with a question mark for a guess."""
    lines = (line for error in read_text(text_of(*directives)).errors for line in block_of(error))
    return [line.removeprefix("% etd: ").removeprefix("let ").replace(GUESS, "?") for line in lines]


def mended(*directives):
    assert read_text(pasted(text_of(*directives))).errors == ()
    return offered(*directives)


def test_one_error_has_all_the_names_of_a_claim():
    (error,) = read_text(f"% etd: check\n\\[ {BELLMAN} \\]").errors
    assert error.message.startswith(r"`s`, `a`, `s'`, `V`, `\gamma`, `r` and `P` are not declared")
    assert block_of(error) == [
        "% etd: let s, s' : state",
        "% etd: let a : action",
        "% etd: let V : vector",
        r"% etd: let \gamma : real",
        "% etd: let r(s, a) : real",
        r"% etd: let P(s' \mid s, a) : distribution over s'  % a guess",
    ]


@pytest.mark.parametrize(
    ("formula", "lines"),
    [
        (r"\|T u - T v\| \le \gamma \|u - v\|", [r"\gamma : real", "u : vector?", "T(u) : vector for u?"]),
        (r"\|v_{k+1} - v^*\| \le \gamma^k \|v_0 - v^*\|", ["k : time", "v_k : vector?", "v^* : vector?"]),
        (r"\|P v\|_d \le \|v\|_d", ["P : stochastic matrix?", "d : positive distribution?"]),
        (r"A^\top P + P A \preceq -Q", ["A : matrix?", "P : matrix?", "Q : matrix?"]),
        (r"\Phi^\top D \Phi \theta = \Phi^\top D r", [r"\Phi : matrix(S, d)?", r"\theta : vector(d)?"]),
        (r"\mu P = \mu", [r"\mu : row distribution?"]),
        (r"\mathbb{E}_{s \sim d, a \sim \pi}[Q(s, a)] \le c", ["d : distribution?", r"\pi : policy?"]),
        (r"Q(s, \pi(s)) \le \max_a Q(s, a)", [r"\pi : deterministic policy?", "Q(s, a) : real"]),
        (r"\sum_{t=0}^{H-1} \alpha_t \le H \alpha_0", ["t : time", "H : natural", r"\alpha_t : real?"]),
        (r"|\phi(s)^\top w| \le \|\phi(s)\| \|w\|", [r"\phi(s) : vector(d)?", "w : vector(d)?"]),
        (r"J(i) = \min_u \sum_{j=1}^n p_{ij}(u) J(j)", ["u : action?", "p_{ij}(u) : distribution over j?"]),
        (r"\sum_{x \in \mathcal{X}} f(x) \ge 0", [r"\mathcal{X} : states?"]),
        (r"f(x) \le f(y) + L |x - y|", ["f(x) : real for x?"]),
        (r"\begin{pmatrix} a & b \\ c & d \end{pmatrix} x = y", ["x : vector(2)?"]),
        (r"x^\top y \le 1 \quad \forall x, y \in \mathbb{R}^n", ["y : vector(n)?"]),
        (r"v(s) = \mathbb{E}_\pi[v(S_{t+1}) \mid S_t = s]", ["S_t, A_t : trajectory of P?"]),
        (r"v(s)^2 \le v_s", ["s : state", "v : vector"]),
    ],
)
def test_kinds_follow_from_use(formula, lines):
    assert set(lines) <= set(mended(f"claim a : {formula}"))


def test_shapes_agree_with_what_is_declared():
    declared = (r"let \Phi : matrix(S, k)", "let v : vector")
    assert mended(*declared, r"claim a : \|\Phi z - v\| \ge u") == ["z : vector(k)", "u : real"]


def test_a_kind_is_a_guess_unless_the_others_fail():
    assert mended(r"claim a : x \le y") == ["x : real?", "y : real?"]
    assert mended(r"claim a : x \le y", r"claim b : y \le 1") == ["x : real", "y : real"]


def test_a_kind_with_a_hypothesis_is_a_guess_though_its_shape_is_forced():
    assert mended("let s, s' : state", r"claim a : P(s, s') = M(s, s')") == ["P : stochastic matrix?", "M : matrix"]


def test_a_later_claim_settles_a_kind_and_no_name_is_offered_twice():
    claims = (r"claim a : x \le y", r"claim b : x(s) \le 1", r"claim c : \|A y\| \le z", r"claim d : x = y")
    assert [line.split(" : ")[0] for line in mended(*claims)] == ["s", "x", "y", "A", "z"]
    assert read_text(text_of(*claims)).errors[-1].message == (
        "`x` and `y` are not declared; paste the lines that are offered for <text>:1:1"
    )


def test_a_change_of_kind_keeps_the_earlier_claims_readable():
    lines = mended("let v : vector", r"claim a : x \le y", r"claim b : y \le v")
    assert {line.split("  %")[0].rstrip("?") for line in lines} == {"x : vector", "y : vector"}


def test_assumptions_definitions_and_their_claim_share_one_block():
    directives = (r"assume 0 \le \gamma < 1", r"define T(v) = r + \gamma P v", r"claim a : \|T u\| \le c")
    first, *others = read_text(text_of(*directives)).errors
    assert "above the `assume`" in first.message
    assert not any(block_of(error) or "not checked" in error.message for error in others)
    assert [line.split(" : ")[0] for line in mended(*directives)] == [r"\gamma", "r", "P", "u", "c"]


def test_a_name_ends_with_its_begin():
    lines = mended("begin", r"claim a : x \le 1", "end", r"claim b : x(s) \le 1")
    assert lines == ["x : real", "s : state", "x : vector"]


@pytest.mark.parametrize(
    ("directives", "line"),
    [
        (("let r(s, a) : real", r"claim a : r(s', a) \le 1"), "s : state"),
        (("let v_k : vector", r"claim a : v_{k+1} \le v_0"), "k : time"),
        ((r"let P(s' \mid s, a) : distribution over s'", r"claim a : P(s' \mid s, a) \le 1"), "a : action"),
        ((r"define T_\pi v = r_\pi + v for \pi, v", r"claim a : T_{\pi'} u \ge u"), r"r_\pi : vector for \pi?"),
        ((r"draw s' \sim P(\cdot \mid s, a)", r"claim a : \mathbb{E}_{s'}[v(s')] \le 1"), "v : vector"),
        (("assume G : symmetric matrix", "claim a : G = G"), "G : symmetric matrix?"),
        ((r"assume v(s_0) = 0", r"claim a : v(s_0) \le 1"), "choose s_0 : state?"),
        ((r"claim a : x \le y", r"claim b : \le z + w"), "w : real?"),
        (("use mdp", r"claim a : V^{\hat\pi} \le V^*"), r"\hat{\pi} : policy?; did you mean `\pi`?"),
    ],
)
def test_other_directives_are_mended_in_the_same_round(directives, line):
    assert any(each.startswith(line.removesuffix("?")) for each in mended(*directives))


def test_a_name_that_is_declared_too_late_is_not_declared_again():
    (error,) = read_text(text_of(r"claim a : x \le 1", "let x : real")).errors
    assert error.message == "`x` is not declared; move up the declaration of `x` at <text>:2:1"


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        (r"\log x \le y", "logarithms"),
        (r"x \le \shove y", "no command of that name"),
        (r"\lambda_2(A) \le x + y", "other eigenvalues"),
        (r"x \le \mathrm{gap} + y", "if it is a name"),
        (r"x \le Var(y)", "is no product of letters"),
        (r"x^p \le y", "the exponent"),
        (r"\mathbb{E}[x] \le y", "expectations"),
    ],
)
def test_what_is_no_name_gets_no_line_and_its_error_stays(formula, cause):
    assert {line.split(" : ")[0] for line in offered(f"claim a : {formula}")} - {"A"} == {"x", "y"}
    assert any(cause in error.message for error in read_text(text_of(f"claim a : {formula}")).errors)


def test_a_fault_that_no_kind_mends_is_told_at_once():
    _, error = read_text(text_of("let v : vector", r"claim a : x + v \le 1")).errors
    assert error.message.startswith("with the declarations that are offered, the shapes at")


def test_a_claim_stays_unchecked_behind_an_assumption_that_is_not_mended():
    errors = read_text(text_of(r"assume \log x \le 1", r"claim a : x \le y")).errors
    assert errors[-1].message.startswith("not checked")


def test_a_term_under_an_expectation_is_said_to_be_no_random_one():
    lines = offered(r"claim a : \mathbb{E}[R_{t+1} + v(S_{t+1}) \mid S_t = s] = v(s)")
    assert any(line.startswith("R_t : real?, and not random") for line in lines)


def test_an_expected_error_is_left_alone():
    (error,) = read_text(text_of(r"claim a : x \le 1", "expect error")).errors
    assert error.expected
    assert not block_of(error)


@pytest.mark.parametrize(
    ("budget", "lines"),
    [
        ("READING_BUDGET", ["x : real?", "y : real?"]),
        ("SEARCH_BUDGET", ["x : real?", "y : real?"]),
        ("DOUBT_BUDGET", ["x : vector?", "y : vector?"]),
        ("no budget", ["x : vector", "y : vector"]),
    ],
)
def test_past_a_budget_all_names_are_still_listed_as_guesses(budget, lines, monkeypatch):
    monkeypatch.setattr(trials, budget, 0, raising=False)
    assert offered("let v : vector", r"claim a : v + x = v + y") == lines


def test_two_hundred_names_take_one_round():
    assert len(mended("claim a : " + " = ".join(f"x_{{{n}}} + y_{{{n}}}" for n in range(100)))) == 200


def test_markdown_gets_its_own_comments():
    text = f"<!-- etd: check -->\n$$ {BELLMAN} $$\n"
    assert block_of(read_text(text, "note.md").errors[0])[0] == "<!-- etd: let s, s' : state -->"
    assert read_text(pasted(text, "note.md"), "note.md").errors == ()


@pytest.mark.parametrize("path", sorted((CLAIMS / "literature").glob("*.tex"))[::4], ids=lambda path: path.name)
def test_a_real_claim_without_its_declarations_takes_one_round(path):
    text = path.read_text("utf-8")
    bare = re.sub(r"(?m)^% etd: let .*\n", "", text)
    assert read_text(bare).errors
    assert len(read_text(pasted(bare)).errors) == len(read_text(text).errors)


def test_the_terminal_and_the_json_have_the_lines_and_no_other_directive(run, write):
    write(text_of(r"assume 0 \le \gamma < 1", f"claim a : {BELLMAN}"))
    block = json.loads(run("check", "proof.tex", "--json").stdout)["errors"][0]["message"].split("\n")[1:]
    done = run("check", "proof.tex")
    assert len(block) == 6
    assert [line for line in (done.stdout + done.stderr).splitlines() if "etd:" in line] == block


@pytest.mark.parametrize(
    ("suffix", "lines"),
    [
        ("html", "<pre>% etd: let x : real\n% etd: let y : real\n</pre>"),
        ("tex", "\\etdrow{}{{\\footnotesize\\ttfamily \\% etd: let y : real}}\n"),
    ],
)
def test_a_report_keeps_the_lines_apart(suffix, lines, run, write, tmp_path):
    write(text_of(r"claim a : x \le y + 1"))
    run("report", "proof.tex", "-o", f"out.{suffix}")
    assert lines in (tmp_path / f"out.{suffix}").read_text("utf-8")


def test_a_notebook_shows_the_lines_as_code():
    report = etd_sym.check(text_of(r"claim a : x \le y + 1"))
    assert "\n\n    % etd: let x : real\n    % etd: let y : real" in report._repr_markdown_()


@pytest.mark.parametrize(("declared", "is_loaded"), [("x", False), ("y", True)])
def test_only_a_document_with_an_error_loads_the_search(declared, is_loaded):
    text = text_of(f"let {declared} : real", "claim a : x = x")
    program = (
        "import sys; from etd_sym.tex.document import read_text; "
        f"read_text({text!r}); print('etd_sym.tex.undeclared' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == str(is_loaded)


def test_a_chosen_claim_brings_the_lines_that_it_points_to():
    text = "% etd: claim a : x^2 \\ge 0\n% etd: claim b : z = 1\n% etd: claim c : x^2 + y^2 \\ge 0\n"
    assert [error.claim for error in etd_sym.check(text, only="c").errors] == ["a", "c"]


def test_a_chosen_claim_brings_more_blocks_than_its_message_lists():
    text = text_of(*(f"claim {name} : {name}^2 \\ge 0" for name in "wxyz"), r"claim all : w + x \le y + z")
    assert [error.claim for error in etd_sym.check(text, only="all").errors] == [*"wxyz", "all"]
