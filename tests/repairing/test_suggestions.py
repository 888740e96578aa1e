"""Repairs from end to end. The slips and their repairs are model-written."""

import json

import pytest

from etd_sym import check, verify
from etd_sym.checking.store import Store
from etd_sym.repairing import search
from etd_sym.report.rendering import html_page, latex_appendix
from etd_sym.report.terminal import check_text

RATE = r"let \gamma : real; assume 0 \le \gamma < 1"
CHAIN = rf"{RATE}; let P : stochastic matrix; let u, v : vector; let s, s' : state"
MATRICES = "let A, B : matrix; let x : vector"
RUN = rf"{RATE}; let P : stochastic matrix; let r : vector; let s : state; let t : time; let S_t : trajectory of P"


def proof(directives, formula):
    return "".join(f"% etd: {line.strip()}\n" for line in directives.split(";")) + f"% etd: claim it : {formula}\n"


def suggestions(directives, formula, step=1):
    return check(proof(directives, formula), suggest=True, jobs=1)[f"it.{step}"].suggestions


def plain(text):
    return text.replace(r"\left", "").replace(r"\right", "").replace(" ", "")


EDITS = {
    "a factor is missing": (CHAIN, r"\gamma P u - \gamma P v = P (u - v)", r"= \gamma P (u - v)"),
    "an equation with 0": (
        rf"{CHAIN}; define V = (I - \gamma P)^{{-1}} u",
        "u + P V - V = 0",
        r"u + \gamma P V - V = 0",
    ),
    "an arg max": (
        r"let s : state; let a, b : action; let Q(s, a) : real; let \mu : deterministic policy;"
        r"assume \mu(s) \in \arg\max_a Q(s, a)",
        r"\mu(s) \in \arg\min_a 2 Q(s, a)",
        r"\arg\max_a 2 Q(s, a)",
    ),
    "a symbol throughout a matrix": (
        r"let a, b : real; define M = \begin{pmatrix} a & 0 \\ 0 & a \end{pmatrix}",
        r"M^2 = b \begin{pmatrix} b & 0 \\ 0 & b \end{pmatrix}",
        r"= a \begin{pmatrix} a & 0 \\ 0 & a \end{pmatrix}",
    ),
    "a factor too many": (RATE, r"\sum_{t=0}^\infty \gamma^t = \frac{\gamma}{1 - \gamma}", r"= \frac{1}{1 - \gamma}"),
    "no discount in a run": (
        RUN,
        r"((I - \gamma P)^{-1} r)(s) = \mathbb{E}[\sum_{t=0}^\infty r(S_t) \mid S_0 = s]",
        r"\sum_{t=0}^\infty \gamma^t r(S_t)",
    ),
    "no weight in a sum": (CHAIN, r"(P v)(s) = \sum_{s'} v(s')", r"\sum_{s'} P(s, s') v(s')"),
    "no matrix": (CHAIN, r"(I - \gamma P) v = v - \gamma v", r"= v - \gamma P v"),
    "a sign": ("let a, b : real", "(a - b)^2 = a^2 + 2 a b + b^2", "= a^2 - 2 a b + b^2"),
    "a relation is turned": (CHAIN, r"\|P v\|_\infty \ge \|v\|_\infty", r"\|P v\|_\infty \le \|v\|_\infty"),
    "a relation is strict": (RATE, r"\gamma^2 < \gamma", r"\gamma^2 \le \gamma"),
    "a transpose": (MATRICES, r"(A B)^\top x = B^\top A x", r"= B^\top A^\top x"),
    "an order": (MATRICES, r"(A B)^\top = A^\top B^\top", r"= B^\top A^\top"),
    "a reciprocal": (RATE, r"\sum_{t=0}^\infty \gamma^t = (1 - \gamma)", r"= \frac{1}{1 - \gamma}"),
    "a symbol": (CHAIN, r"P (u + v) = P u + P u", "P v"),
    "an index": (CHAIN, r"(P v)(s) = \sum_{s'} P(s, s') v(s)", r"P(s, s') v(s')"),
    "a norm throughout": (CHAIN, r"\|P v\|_1 \le \|v\|_1", r"\|P v\|_\infty \le \|v\|_\infty"),
    "a bound": (
        f"{RATE}; let n : natural",
        r"\sum_{t=0}^{n} \gamma^t = \frac{1 - \gamma^n}{1 - \gamma}",
        r"\sum_{t=0}^{n-1} \gamma^t",
    ),
    "a bound that is a number": (RATE, r"\sum_{t=0}^3 \gamma^t = 1 + \gamma + \gamma^2", r"\sum_{t=0}^2 \gamma^t"),
    "a series with dots": (
        RATE,
        r"1 + \gamma + \gamma^2 + \dots = \frac{1}{1 + \gamma}",
        r"\gamma^2 + \dots = \frac{1}{1 - \gamma}",
    ),
}


@pytest.mark.parametrize(("directives", "formula", "mended"), EDITS.values(), ids=EDITS)
def test_a_slip_is_mended_and_each_repair_is_proved_when_it_is_pasted(directives, formula, mended):
    found = suggestions(directives, formula)
    assert any(plain(mended) in plain(each["relation"]) and not each["assumption"] for each in found), found
    assert len(found) <= 3
    for each in found:
        assumed = f"; assume {each['assumption']}" if each["assumption"] else ""
        assert check(proof(directives + assumed, each["relation"]), jobs=1)["it.1"].verdict == "proved"


@pytest.mark.parametrize(
    ("directives", "formula", "assumption"),
    [
        ("let x : real", r"\frac{x^2}{x} = x", r"x \ne 0"),
        ("let x, y : real", r"\frac{x^2 - y^2}{x - y} = x + y", r"x - y \ne 0"),
        ("let P : stochastic matrix; let v : vector", r"P v \ge 0", r"v \ge 0"),
        (
            "let P : stochastic matrix; let d : positive distribution; let v : vector",
            r"\|P v\|_d \le \|v\|_d",
            r"d^\top P = d^\top",
        ),
        ("let k : time", r"\frac{k + 1}{k} \le 2", r"k \ge 1"),
        ("let k : time; let x_k : real", r"\frac{x_k^2}{x_k} = x_k", r"x_k \ne 0"),
        ("let H : natural; let h : time; let x : real", r"\sum_{t=h}^{H-1} x = (H - h) x", r"h \le H"),
        ("let P : stochastic matrix; let v : vector; let s : state", r"(P v)(s) \le 1", r"v \le \mathbf{1}"),
    ],
)
def test_a_missing_assumption(directives, formula, assumption):
    found = suggestions(directives, formula)
    assert (assumption, plain(formula)) in [(each["assumption"], plain(each["relation"])) for each in found], found


@pytest.mark.parametrize(
    ("formula", "restrictions"),
    [(r"\frac{k x - n x}{k - n} = x", {"k < n", "n < k"}), (r"x = \sum_{t=1}^k x", {"k > 0"})],
)
def test_a_restriction_is_called_one_and_can_stand_after_for(formula, restrictions):
    directives = "let k, n : time; let x : real"
    found = [each for each in suggestions(directives, formula) if each["assumption"]]
    assert {each["assumption"] for each in found} == restrictions
    for each in found:
        assert "restrict it to" in each["change"]
        assert check(proof(directives, f"{each['relation']} for {each['assumption']}"))["it.1"].verdict == "proved"


@pytest.mark.parametrize(
    ("directives", "formula", "changes"),
    [
        (MATRICES, "(A + B)^2 = A^2 + 2 A B + B^2", ["assume A B = B A"]),
        (
            f"{RATE}; let c : real; let H : natural",
            r"(1 - \gamma) \sum_{t=0}^{H-1} c = c (1 - \gamma^H)",
            ["put γ^t before c on the left"],
        ),
    ],
    ids=["two names merged", "the first naturals"],
)
def test_a_special_case_is_no_repair(directives, formula, changes):
    assert [each["change"] for each in suggestions(directives, formula)] == changes


@pytest.mark.parametrize(
    ("formula", "change", "relation"),
    [
        ("(a + b) (a - b) = a^2 - b", "square b on the right", "(a + b) (a - b) = a^2 - b^2"),
        ("a (b + 1) = a b + 1", "replace 1 by a on the right", "a (b + 1) = a b + a"),
    ],
)
def test_a_factor_is_written_as_an_author_would(formula, change, relation):
    assert {"change": change, "relation": relation, "assumption": None} in suggestions("let a, b : real", formula)


def test_the_weakest_assumption_comes_first_and_a_stronger_one_is_left_out():
    assert [each["assumption"] for each in suggestions("let x : real", r"\frac{x^2}{x} = x")] == [r"x \ne 0"]


@pytest.mark.parametrize(
    ("directives", "formula"),
    [
        ("let x, y : real", "x = y"),
        ("let x, y : real", r"x \le y"),
        ("let x, y : real", r"2 x - 2 y \le 0"),
        ("let x, y : real", "x + 1 = y + 1"),
        ("let u, v : vector", r"\|u - v\| = 0"),
        ("let v : vector; let s : state", r"v(s) \ge 0"),
        ("let A, B : matrix", "A B = B A"),
    ],
)
def test_nothing_is_offered_that_empties_the_claim(directives, formula):
    for each in suggestions(directives, formula):
        assert not each["assumption"]
        assert r"\ne" not in each["relation"]
        left, _, right = plain(each["relation"]).replace(r"\le", "=").replace(r"\ge", "=").partition("=")
        assert left != right
        assert not any(cancelled in left for cancelled in ("u-u", "v-v", "2x-2x", "2y-2y"))


def test_an_assumption_that_leaves_one_value_is_not_offered():
    found = suggestions(r"let x, y : real; assume 0 \le x \le 1", "x^3 y = x^2 y + x^2 - x")
    assert not [each for each in found if each["assumption"]]


def test_an_edit_that_holds_but_is_not_proved_is_not_offered(monkeypatch):
    monkeypatch.setattr("etd_sym.prove.search.Prover.find", lambda *_, **__: None)
    assert suggestions(CHAIN, r"\|P v\|_\infty \ge \|v\|_\infty") == []


def test_a_slip_in_the_middle_of_a_chain_is_mended_there():
    formula = r"\gamma (u + v) = \gamma u - \gamma v = \gamma (v + u)"
    first, second = (suggestions(CHAIN, formula, step)[0]["relation"] for step in (1, 2))
    assert first.endswith(r"= \gamma u + \gamma v")
    assert second.startswith(r"\gamma u + \gamma v =")


def test_a_repair_keeps_the_premises_and_the_scope_of_its_step():
    text = proof("let a, b : real; begin; let c : positive real", r"a \le b \implies c a \ge c b")
    step = check(text + "% etd: premises 1\n% etd: end\n% etd: let c : vector\n", suggest=True)["it.1"]
    assert step.suggestions[0] == {"change": "turn ≥ to ≤", "relation": r"c a \le c b", "assumption": None}


def test_a_formula_that_carries_on_is_repaired_whole():
    text = proof("let a, b : real", "(a + b)^2 = (a + b) (a + b)") + "% etd: claim on : = a^2 + a b + b^2\n"
    assert plain(check(text, suggest=True)["on.1"].suggestions[0]["relation"]) == "(a+b)(a+b)=a^2+2ab+b^2"


def test_a_repairs_directive_plays_no_part():
    text = proof(RATE, r"\gamma^2 < \gamma")
    told = text + "% etd: claim mended : \\gamma^2 < \\gamma + 1\n% etd: repairs it\n"
    assert check(told, suggest=True, cache=False)["it.1"].suggestions == check(text, suggest=True)["it.1"].suggestions


@pytest.mark.parametrize(
    ("claim", "mended"),
    [
        ("discount-printed", r"\gamma^t R(s_t, a_t)"),
        ("theorem-2-printed", r"\|_m \le \sqrt{\beta} \|v_1 - v_2\|_m"),
        ("example-ratio-printed", r"= \frac{1}{\gamma}"),
    ],
)
def test_the_papers_errata(claim, mended):
    (step,) = verify(only=claim, suggest=True).steps
    assert any(plain(mended) in plain(each["relation"]) for each in step.suggestions), step.suggestions


def test_the_command(run, write):
    write(proof(RATE, r"\gamma^2 < \gamma") + "% etd: claim fine : \\gamma < 1\n")
    assert "--suggest" in run("check", "proof.tex").stdout
    assert [step["suggestions"] for step in json.loads(run("check", "proof.tex", "--json").stdout)["steps"]] == [[], []]
    shown = run("check", "proof.tex", "--suggest")
    assert "    repair   weaken < to ≤, and it is proved\n             \\gamma^2 \\le \\gamma\n" in shown.stdout
    assert "--suggest" not in shown.stdout
    assert shown.returncode == 1
    failing, fine = json.loads(run("check", "proof.tex", "--suggest", "--json", "--jobs", "2").stdout)["steps"]
    assert failing["suggestions"][0] == {
        "change": "weaken < to ≤",
        "relation": r"\gamma^2 \le \gamma",
        "assumption": None,
    }
    assert fine["suggestions"] == []


@pytest.mark.parametrize("name", ["report.html", "report.tex"])
def test_reports_show_repairs_and_their_absence(run, write, tmp_path, name):
    write(proof(RATE, r"\gamma^2 < \gamma") + "% etd: let x : real\n% etd: claim far : x^3 + 7 = 5 x + 20\n")
    run("report", "proof.tex", "--suggest", "-o", name)
    written = (tmp_path / name).read_text(encoding="utf-8")
    assert "weaken" in written
    assert "no single edit was found" in written


def test_a_notebook_shows_repairs():
    assert r"$$\gamma^{2} \le \gamma$$" in check(proof(RATE, r"\gamma^2 < \gamma"), suggest=True)._repr_markdown_()


def test_a_rerun_does_not_search_again(monkeypatch):
    first = suggestions("let x : real", r"\frac{x^2}{x} = x")
    monkeypatch.setattr(search, "repairs_of", None)
    assert suggestions("let x : real", r"\frac{x^2}{x} = x") == first != []


def test_a_search_that_was_cut_short_is_made_again(monkeypatch):
    with monkeypatch.context() as broken:
        broken.delenv("ETD_SYM_RAISE_FAULTS")
        broken.setattr("etd_sym.prove.search.RationedProver.find", None)
        assert suggestions(CHAIN, r"\|P v\|_\infty \ge \|v\|_\infty") == []
    assert suggestions(CHAIN, r"\|P v\|_\infty \ge \|v\|_\infty")[0]["change"] == "turn ≥ to ≤"


def test_a_false_repair_in_the_cache_is_not_shown(cache_folder):
    first = suggestions(RATE, r"\gamma^2 < \gamma")
    store = Store()
    entries = {path.stem: store.get(path.stem) for path in cache_folder.glob("*.etd")}
    ((key, entry),) = [(key, entry) for key, entry in entries.items() if isinstance(entry, list)]
    store.put(key, [entry[0] | {"relation": r"\gamma^2 \ge \gamma"}])
    assert suggestions(RATE, r"\gamma^2 < \gamma") == first


def test_a_fault_in_the_search_costs_no_verdict(monkeypatch):
    monkeypatch.delenv("ETD_SYM_RAISE_FAULTS")
    monkeypatch.setattr(search, "repairs_of", None)
    report = check(proof(RATE, r"\gamma^2 < \gamma"), suggest=True)
    step = report["it.1"]
    assert (step.verdict, step.suggestions) == ("refuted", [])
    assert step.to_json()["routes"]["repairs"].startswith("the search failed (TypeError")
    for shown in (check_text(report).plain, step._repr_markdown_(), html_page(report), latex_appendix(report)):
        assert "the search failed" in shown
        assert "no single edit" not in shown
