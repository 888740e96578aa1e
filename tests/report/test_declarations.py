"""Reports on files with tables, patterns, policies and unknown functions."""

import shutil
import subprocess

import pytest

import etd_sym
from etd_sym.report.declarations import assumptions, declarations
from etd_sym.report.escaping import safe_formula
from etd_sym.report.outline import outline

OWN = r"""
% etd: let s, s' : state
% etd: let a : action
% etd: let \mathcal{Z} : set
% etd: let z : \mathcal{Z}
% etd: let P(s' \mid s, a) : distribution over s'
% etd: let r(s, a, z) : nonnegative real
% etd: let \phi(s) : vector(k)
% etd: let \pi : policy
% etd: let g : deterministic policy
% etd: let u, v : vector
% etd: let T(v) : nonnegative vector for v
% etd: assume u \le v \text{ and } 0 \le u \implies T u \le T v for all u, v
% etd: define \bar{r}(s, a) = \sum_z r(s, a, z)
% etd: assume g(s) \in \arg\max_a \bar{r}(s, a)
% etd: define P_\pi(s, s') = \sum_a \pi(a \mid s) P(s' \mid s, a) for \pi
% etd: define \|v\|_{1,u} = \sum_s |u(s)| |v(s)| for v, u
% etd: claim rows : P_g \mathbf{1} = \mathbf{1}
% etd: claim size : \|T u\|_{1,v} + \mathbb{1}\{g(s) = a\} \bar{r}(s, g(s)) \ge 0
"""


@pytest.fixture(scope="module")
def report():
    return etd_sym.check(OWN, jobs=1)


def test_kinds_are_in_words_and_coefficients_are_not_shown(report):
    assert declarations(outline(report).parts[0].standing) == [
        (r"P(s' \mid s, a)", "distribution over $s'$ for each $s$ and $a$"),
        ("r(s, a, z)", "nonnegative real for each $s$, $a$ and $z$"),
        (r"\phi(s)", "vector of size k, for each $s$"),
        (r"\pi", "policy"),
        ("g", "deterministic policy"),
        ("u, v", "vector of size S"),
        ("T(v)", "unknown function, giving a vector of size S, nonnegative"),
        (r"\mathcal{Z}", "finite set"),
        ("s, s'", "state"),
        ("a", "action"),
        ("z", r"member of $\mathcal{Z}$"),
    ]


def test_laws_and_maximisers_are_among_the_assumptions(report):
    greedy, law = assumptions(outline(report).parts[0].standing)
    assert r"\in \arg\max_a" in greedy
    assert law.startswith(r"\forall u, v") and r"\quad\mathrm{and}\quad" in safe_formula(law).replace(" ", "")


def test_a_pattern_is_defined_once_at_its_holes(report):
    first, second = ([each.split(r" \doteq")[0] for each in entry.new_definitions] for entry in outline(report).entries)
    assert first == [r"\bar{r}(s, a)", r"P_\pi(s, s')"]
    assert len(second) == 1 and "{1,u}" in second[0]


@pytest.mark.parametrize(("claim", "is_shown"), [(r"P_\pi \mathbf{1} = \mathbf{1}", False), ("V^* = V^*", True)])
def test_of_a_chapter_only_what_is_used_is_shown(claim, is_shown):
    whole = outline(etd_sym.check(f"% etd: use mdp\n% etd: claim a : {claim}", jobs=1))
    standing = whole.parts[0].standing
    shown = " ".join([*dict(declarations(standing)), *assumptions(standing), *whole.entries[0].new_definitions])
    assert ("V^*" in shown) == (r"\max" in shown) == is_shown
    assert r"\pi^*" not in shown and r"\mu" not in shown


def test_the_page_spells_out_no_command(report, tmp_path):
    report.save(tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "deterministic policy" in page
    assert not any(word in page for word in ("offset", "slope", "\\arg", "lVert", "<mi>l</mi><mi>v</mi>", "$"))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_appendix_compiles(report, tmp_path):
    report.save(tmp_path / "a.tex")
    done = subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0
