"""Steps with time: the search and the kernel together, with no refuter in front of them."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest

import etd_sym
from etd_sym.kernel.atoms import symbol
from etd_sym.kernel.polynomial import ZERO, constant, entry
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.proof import NoProof
from etd_sym.prove.search import Prover, matrix_lemmas
from etd_sym.prove.timing import planning
from etd_sym.prove.timing.guards import Guards
from etd_sym.prove.timing.steps import has_a_norm, power_lemma
from etd_sym.shipped import POWERS, PROOFS
from etd_sym.terms import SCALAR, STATES, symbols_in
from etd_sym.tex.document import read_file, read_text
from tests.prove import test_search

NOTATION = r"""
% etd: let g : real
% etd: assume 0 \le g < 1
% etd: let c : real
% etd: let P : stochastic matrix
% etd: let v : vector
% etd: let H : natural
% etd: let k, n, i, j : time
% etd: let x_k, y_k : real
"""


def last_proof(text, brief=False):
    return test_search.last_proof(text, NOTATION, brief)


@pytest.mark.parametrize(
    "text",
    [
        r"claim a : \sum_{i=1}^n i = \frac{n (n + 1)}{2}",
        r"claim a : \prod_{i=1}^n (1 - \frac{1}{i+1}) = \frac{1}{n+1}",
        r"claim a : \sum_{i=0}^{H-1} g^i \le \frac{1}{1 - g}",
        r"claim a : |\sum_{i=1}^n x_i| \le \sum_{i=1}^n |x_i|",
        r"claim a : \sum_{i=0}^n \sum_{j=0}^i x_i y_j = \sum_{j=0}^n \sum_{i=j}^n x_i y_j",
        r"claim a : \sum_{i=0}^{n-1} x_i (y_{i+1} - y_i) = x_n y_n - x_0 y_0 - \sum_{i=1}^n y_i (x_i - x_{i-1})",
        r"claim a : \prod_{j=1}^n (1 - x_j) + \sum_{i=1}^n x_i \prod_{j=i+1}^n (1 - x_j) = 1",
        r"claim a : \|P^k v\|_\infty \le \|v\|_\infty",
        r"claim a : (I - g P)^{-1} = \sum_{i=0}^{H-1} g^i P^i + g^H P^H (I - g P)^{-1}",
        r"assume x_{k+1} \le x_k ; claim a : x_n \le x_k for k \le n",
        r"assume x_{k+1} \le g x_k + y_k ; claim a : x_k \le g^k x_0 + \sum_{i=0}^{k-1} g^{k-1-i} y_i",
        r"assume 0 \le x_k \le c ; claim a : \sum_{i=0}^{H-1} g^i x_i \le \frac{c}{1 - g}",
        r"assume x_{k+1} = x_k + \frac{y_{k+1} - x_k}{k+1} ; claim a : x_n = \frac{1}{n} \sum_{i=1}^n y_i for n \ge 1",
        r"assume x_k \ge 0 ; assume x_{k+1} \le x_k - y_k ; claim a : \sum_{k=0}^{H-1} y_k \le x_0",
        r"assume x_H = 0 ; assume x_k = y_k + c x_{k+1} for k < H ; "
        r"claim a : x_k = \sum_{i=k}^{H-1} c^{i-k} y_i for k \le H",
        r"let A : matrix ; let u_k : vector ; assume u_{k+1} = A u_k + v ; "
        r"claim a : u_k = A^k u_0 + \sum_{i=0}^{k-1} A^i v",
        r"assume |x_{k+1}| \le g |x_k| ; assume y_k \le 2 |x_k| ; claim a : y_k \le 2 g^k |x_0|",
        r"assume \sum_{i=1}^H x_i > 0 ; claim a : \sum_{i=1}^H \frac{x_i}{\sum_{j=1}^H x_j} = 1",
    ],
)
def test_proved(text):
    assert last_proof(text)


@pytest.mark.parametrize(
    "text",
    [
        r"claim a : k \le 6",
        r"claim a : \sum_{i=1}^n 1 = n - 1",
        r"claim a : \sum_{i=k}^n 1 = n - k + 1",
        r"claim a : g^{k-1} g = g^k",
        r"claim a : x_{k-1} = x_{k-1}",
        r"claim a : \sum_{i=0}^n \frac{1}{i} \ge 0",
        r"assume x_{k+1} = x_k for k < H ; claim a : x_k = x_0",
        r"assume x_{k+1} = x_k for k \ge 1 ; claim a : x_k = x_0",
        r"assume x_0 = 0 ; assume x_1 = x_0 ; claim a : x_k = 0",
    ],
)
def test_what_is_false_or_has_no_value_is_not_proved_even_if_no_part_is_refuted(text, monkeypatch):
    monkeypatch.setattr(planning, "quick_search", lambda *_: None)
    assert last_proof(text, brief=True) is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"assume x_{k+1} = g x_k ; claim a : x_k = g^k x_0", "by induction on k and the assumption on x_k"),
        (r"assume x_H = 0 ; assume x_k = x_{k+1} for k < H ; claim a : x_k = 0 for k \le H", "backward induction on k"),
        (r"assume x_k > 0 ; claim a : \prod_{i=1}^H x_i > 0", "by induction"),
        (r"claim a : g^{k+1} = g g^k", "by algebra"),
        (
            r"let Q_k : stochastic matrix ; let u_k : vector ; assume u_H = \mathbf{1} ; "
            r"assume u_k = Q_k u_{k+1} for k < H ; claim a : u_k = \mathbf{1} for k \le H",
            "the row sums of Q_k",
        ),
    ],
)
def test_the_method_names_the_induction_in_the_authors_letters(text, words):
    assert words in last_proof(text).method.words


def test_an_earlier_step_with_time_serves_at_other_times():
    text = r"assume x_{k+1} = g x_k ; claim closed : x_k = g^k x_0 ; claim a : x_{k+n+7} = g^{k+n+7} x_0 ; by closed"
    assert last_proof(text).method.steps_used == ("closed.1",)


def test_each_law_of_powers_is_read_and_proved():
    document = read_file(POWERS)
    assert not document.errors
    assert all(claim.note for claim in document.claims)
    for position, step in enumerate(step for claim in document.claims for step in claim.steps):
        is_scalar = all(each.shape == SCALAR for each in symbols_in(*step.relation.sides))
        assert power_lemma(1 if is_scalar else STATES, position, matrix_lemmas() if has_a_norm(step) else ()).polynomial


def test_the_rates_are_proved_with_no_hint():
    assert not any(claim.hints for claim in read_file(PROOFS / "rates.tex").claims if "rates" in claim.location.file)
    report = etd_sym.check(PROOFS / "rates.tex", require="proved")
    assert report.ok
    assert report.counts == {"proved": 8, "refuted": 2}


@pytest.mark.parametrize("seed", range(40))
def test_what_the_guards_imply_holds_at_every_whole_point_and_has_a_proof(seed):
    rng, times = Random(seed), [entry(symbol(f"whole {name}", [])) for name in "abc"]
    *rows, aim = [[rng.randint(-2, 2) for _ in range(4)] for _ in range(5)]
    if seed % 2:
        aim = [a + 2 * b for a, b in zip(rows[0], rows[1], strict=True)]

    def form(row):
        return sum((time * constant(n) for time, n in zip(times, row, strict=False)), ZERO) + constant(Fraction(row[3]))

    def holds(row, point):
        return sum(a * b for a, b in zip(row, (*point, 1), strict=True)) >= 0

    guards, goal = Guards().assuming(*map(form, rows)), Statement(">=", form(aim))
    if guards.imply(goal.polynomial):
        assert guards.prove(goal).statement == goal
        assert all(holds(aim, p) for p in product(range(-4, 5), repeat=3) if all(holds(row, p) for row in rows))
    else:
        assert seed % 2 == 0
        with pytest.raises(NoProof):
            guards.prove(goal)


def test_a_search_that_drags_on_gives_up_once_the_step_is_found_false(monkeypatch):
    monkeypatch.setattr(planning, "_LEAVES_BEFORE_DOUBT", 1)
    claims = read_text(NOTATION + r"% etd: claim a : \sum_{i=1}^n i = \frac{n (n + 1)}{2}").claims
    assert Prover(claims).find(claims[-1].steps[-1], is_false=lambda: False)
    assert not Prover(claims).find(claims[-1].steps[-1], is_false=lambda: True)
