"""The search on steps with actions, tables and unknown functions. Each true step has a false twin."""

import pytest

import etd_sym
from etd_sym.kernel.replay import Replayer
from etd_sym.prove.search import Prover
from etd_sym.shipped import CHAPTERS, PROOFS
from etd_sym.tex.document import chapter_claims, read_text

OWN = (
    r"let x, y : state ; let u : action ; let \alpha : real ; assume 0 \le \alpha < 1 ; "
    r"let p(y \mid x, u) : distribution over y ; let g(x, u) : real ; let J, K : vector ; "
    r"define (T J)(x) = \min_u \{ g(x, u) + \alpha \sum_y p(y \mid x, u) J(y) \} for J ; "
)
CONTRACTION = (
    r"let c : real ; assume 0 \le c < 1 ; let u, v, w, z : vector ; let T(u) : vector for u ; "
    r"assume \|T u - T v\|_\infty \le c \|u - v\|_\infty for all u, v ; "
)
BLACKWELL = (
    r"let c, t : real ; assume 0 \le c < 1 ; let u, v, w, z : vector ; let T(u) : vector for u ; "
    r"assume u \le v \implies T u \le T v for all u, v ; "
    r"assume T(u + t \mathbf{1}) = T u + c t \mathbf{1} for all u, t ; "
)
PAIRS = (
    r"let \gamma : real ; assume 0 \le \gamma < 1 ; let M : stochastic matrix(S \times A, S \times A) ; "
    r"let q, q' : vector(S \times A) ; "
)
TABLES = r"let s, s' : state ; let a : action ; let f(s, a), h(s, a) : real ; let \pi, b : policy ; "


def proof_of(text):
    document = read_text("% etd: " + text.replace(" ; ", "\n% etd: "))
    assert not document.errors
    step = document.claims[-1].steps[-1]
    if found := Prover([*document.used_claims, *document.claims]).find(step):
        Replayer().replay(step, found.certificate)
    return found


# The notation; a claim with a gap; what makes it true there; what makes it false.
TWINS = {
    "contraction": (OWN, r"\|T J - T K\|_\infty \le ? \|J - K\|_\infty", r"\alpha", r"\alpha^2"),
    "maximum principle": (OWN + r"assume J = T J ; assume K \le T K ; ", "K ? J", r"\le", r"\ge"),
    "own bound": (
        CONTRACTION + "assume T z = z ; ",
        r"\|w - z\|_\infty \le \frac{?}{1 - c} \|T w - w\|_\infty",
        "1",
        "c",
    ),
    "one fixed point": (CONTRACTION + "assume T z = z ; assume T w = w ; ", "w = ? z", "", "2"),
    "shift by a norm": (BLACKWELL, r"\|T w - T z\|_\infty \le ? \|w - z\|_\infty", "c", "c^2"),
    "law's premise": (BLACKWELL + r"assume w \le T w ; ", "T w ? T(T w)", r"\le", r"\ge"),
    "inverse over pairs": (
        PAIRS,
        r"\|(I - \gamma M)^{-1} q\|_\infty \le \frac{?}{1 - \gamma} \|q\|_\infty",
        "1",
        r"\gamma",
    ),
    "clipping": (
        r"let c : positive real ; let x, y : real ; ",
        r"(\max(-c, \min(c, x)) - \max(-c, \min(c, y)))^2 \le ? (x - y)^2",
        "",
        "0.9",
    ),
    "union of events": (
        r"let c : real ; let v, w : vector ; ",
        r"\sum_s \mathbb{1}\{v(s) + w(s) ? 2 c\} \le \sum_s (\mathbb{1}\{v(s) > c\} + \mathbb{1}\{w(s) > c\})",
        ">",
        r"\ge",
    ),
    "compound argument": (
        r"let t : nonnegative real ; let v, w : vector ; let f(v) : real for v ; let c : real ; assume 0 \le c \le 1 ; "
        r"assume f(t v) = t f(v) for all t, v ; ",
        "f(c w) + f((1 - c) w) = ? f(w)",
        "",
        "c",
    ),
    "sign of a bound": (
        r"let s : state ; let g(s) : vector(k) ; let G, c : real ; let x : vector ; "
        r"assume \|g(s)\| \le G ; assume \|x\|_1 \le c ; ",
        r"\sum_s |x(s)| \|g(s)\| \le ? G c",
        "",
        "0.5",
    ),
    "bars around a sum": (
        "let d : distribution ; let v, w : vector ; ",
        r"|\sum_s d(s) v(s) w(s)| \le ? \|w\|_\infty \sum_s d(s) |v(s)|",
        "",
        "0.5",
    ),
    "sum of roots": (
        "let s : state ; let a : action ; let N(s, a) : nonnegative real ; ",
        r"\sum_{s, a} \sqrt{N(s, a)} \le \sqrt{? |\mathcal{A}| \sum_{s, a} N(s, a)}",
        r"|\mathcal{S}|",
        "",
    ),
    "lemma over pairs": (PAIRS, r"|q^\top q'| \le ? \|q\| \|q'\|", "", "0.9"),
    "triangle in a table": (
        TABLES,
        r"|\sum_a (\pi(a \mid s) - b(a \mid s)) f(s, a)| \le ? \|f\|_\infty \sum_a |\pi(a \mid s) - b(a \mid s)|",
        "",
        "0.5",
    ),
    "maxima under a sum": (
        TABLES + "let d : distribution ; ",
        r"\sum_s d(s) (\max_a f(s, a) - \max_a h(s, a)) \le ? \|f - h\|_\infty",
        "",
        "0.5",
    ),
    "lemma row by row": (
        TABLES,
        r"\sum_a \pi(a \mid s) f(s, a) h(s, a) \le "
        r"? \|f(s, \cdot)\|_{\pi(\cdot \mid s)} \|h(s, \cdot)\|_{\pi(\cdot \mid s)}",
        "",
        "0.5",
    ),
    "single action": (
        TABLES + r"let m : deterministic policy ; ",
        r"f(s, m(s)) h(s, m(s)) = \sum_a ?(a \mid s) f(s, a) h(s, a)",
        "m",
        r"\pi",
    ),
    "greedy": (
        TABLES + r"assume \pi(s) \in \arg\max_a f(s, a) ; ",
        r"\sum_a b(a \mid s) f(s, a) ? \sum_a \pi(a \mid s) f(s, a)",
        r"\le",
        "<",
    ),
    "indicator": ("let x : real ; ", r"x \mathbb{1}\{x > 0\} = ?", "x^+", "|x|"),
    "two policies": ("use mdp ; ", r"Q^\pi(s, a) ? Q^*(s, a)", r"\le", "<"),
    "costs": ("use cost-mdp ; ", r"Q^\pi(s, a) ? Q^*(s, a)", r"\ge", r"\le"),
}


@pytest.mark.parametrize("name", TWINS)
def test_the_true_twin_is_proved(name):
    notation, claim, true, _ = TWINS[name]
    assert proof_of(f"{notation}claim c : {claim.replace('?', true + ' ')}")


@pytest.mark.parametrize("name", TWINS)
def test_the_false_twin_is_not(name):
    notation, claim, _, false = TWINS[name]
    assert not proof_of(f"{notation}claim c : {claim.replace('?', false + ' ')}")


def test_a_law_is_cited_by_its_function():
    assert (
        "the assumption on T"
        in proof_of(CONTRACTION + r"claim c : \|T w - T z\|_\infty \le \|w - z\|_\infty").method.words
    )


def test_the_chapter_serves_an_author_with_names_of_their_own():
    claim = (
        r"let L : vector ; assume L = T L ; "
        r"claim c : \|J - L\|_\infty \le \frac{1}{1 - \alpha} \|J - T J\|_\infty ; by residual"
    )
    assert "the bound by the Bellman residual" in proof_of(OWN + claim).method.words


def test_a_lemma_of_the_chapter_takes_the_values_that_it_is_given():
    text = r"let w : vector ; use mdp ; claim c : T_{\pi'} (w + u) \le T(w + u) ; by greedy-is-best with v = w + u"
    assert "the optimal operator's bound" in proof_of(text).method.words


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_is_proved_like_any_file(name):
    report = etd_sym.check(CHAPTERS[name], require="proved")
    assert report.ok
    assert not report.warnings
    assert all(step.routes["certificate"].startswith("proved") for step in report.steps)
    assert [claim.id for claim in chapter_claims(name) if not claim.note] == []


def test_the_two_chapters_have_the_same_lemmas():
    rewards, costs = ([claim.id for claim in chapter_claims(name)] for name in CHAPTERS)
    assert rewards == costs


def test_the_papers_chain_comes_from_an_mdp_and_two_policies():
    report = etd_sym.check(PROOFS / "behaviour.tex", require="proved")
    assert report.ok
    assert [step.id for step in report.steps if step.verdict != "proved"] == ["without-coverage.1"]
