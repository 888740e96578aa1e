"""What authors really write: it is read as they mean it, or refused, and never read as something else."""

import pytest

from tests.tex.helpers import read, steps


@pytest.mark.parametrize(
    "aside",
    [
        r"&& \text{by (3)}",
        r"&& \text{Lemma } 3",
        r"&& \triangleright \text{ Jensen}",
        r"&& (\because a = b)",
        r"&& \text{(definition of } P\text{)}",
        r"&& \text{(as $P$ is stochastic)}",
        r"&& \text{($P$ is stochastic)}",
        r"&& \text{(Jensen, for each row)}",
        r"&& \text{(only the diagonal is left)}",
        r"&& \text{(in matrix form)}",
        r"&& \text{(by Jensen for $x^2$)}",
        r"&& \text{since $a \ge 0$}",
        r"&& {\small\emph{(Jensen)}}",
        r"&& (\gamma < 1)",
        r"&& \text{($P \mathbf{1} = \mathbf{1}$)}",
        r"\quad (\forall s)",
        r"\\ \intertext{and by Jensen, with $P$ stochastic,}",
        r"\; (3)",
        r"\eqno(3)",
        r"\tag{Jensen}",
        r"\addtocounter{equation}{1}\tag{\theequation}",
        r"\IEEEnonumber \\*[1ex]",
    ],
)
def test_reasons_and_numbers_are_dropped(aside):
    assert steps(f"x = y {aside}") == ["x = y"]


@pytest.mark.parametrize(
    "aside",
    [
        r"\quad \text{in the case $x \ge 1$}",
        r"\quad \text{($x \ge 1$)}",
        r"\quad (x \ge 1)",
        r"\quad \text{and $x \ge 1$}",
        r"\quad \text{once $x \ge 1$}",
        r"\quad \text{as $x \to \infty$}",
        r"\quad \text{by Jensen for $x > 0$}",
        r"\quad \text{(by Jensen, for positive weights)}",
        r"\quad \text{on the integers}",
        r"\quad \text{at the optimum}",
        r"\quad \text{in expectation}",
        r"\quad \text{under Assumption 2}",
        r"\quad \text{does not hold}",
        r"\quad \text{\emph{otherwise}}",
        r"\\ \intertext{which is impossible}",
        r"\tag{if $x \ge 1$}",
        r"\overset{\text{if } x > 1}{=} a",
        r"\text{ + const}",
        r"\text{ times } 2",
    ],
)
def test_a_condition_is_never_dropped(aside):
    document = read(f"x = y {aside}")
    assert document.claims[0].steps == ()
    assert "condition" in document.errors[0].message


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (r"x = y \mathrm{err2}", "not declared"),
        (r"x = y \quad \mathrm{e}", "two readings"),
        (r"x &= y, \quad a = b \\ &= 1", "several chains"),
        (r"x = \textcolor{red}{-a + b} y", "two readings"),
        (r"x \not\le y", "negated"),
        (r"x = \scalebox{2}{y}", "one whole"),
    ],
)
def test_no_part_of_a_formula_is_lost_or_guessed(formula, message):
    (error,) = read(formula).errors
    assert message in error.message


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (r"\left|\left| v \right|\right| \le x", r"\|v\| \le x"),
        (r"\big|\big| v \big|\big|_1 \le x", r"\|v\|_1 \le x"),
        (r"\left|\left| a \right| - b \right| \le x", r"| |a| - b | \le x"),
        (r"x = y \textcolor{red}{- b} {\color{blue} + a b}", "x = y - b + a b"),
        (r"P^{\mkern-1.5mu\mathsf{T}} = P^{\raisebox{1pt}{$\scriptstyle\top$}}", r"P^\top = P^\top"),
        (r"\resizebox{\linewidth}{!}{$x = y$}", "x = y"),
        (r"x \mathrel{\mathop:}= y \vcentcolon= a", "x = y = a"),
        (r"x &= (y + a) \\ &\quad \times \Big( b \\ & + a \Big)", "x = (y + a)(b + a)"),
        (r"x = y \Rightarrow a &= b \\ &= 1", "x = y, a = b = 1"),
    ],
)
def test_layout_does_not_matter(written, plain):
    assert steps(written) == steps(plain)


@pytest.mark.parametrize(
    ("preamble", "written"),
    [
        (r"\providecommand{\le}{\ge}", r"\|v\|_1 \le |x|"),
        (r"\usepackage{amsmath, physics}", r"\norm{v}_1 \le \abs*{x}"),
        (r"\NewDocumentCommand{\n}{O{1} m}{\|#2\|_{#1}}", r"\n{v} \le |x|"),
        (r"\newcommand*{\n}[2][2]{\ensuremath{\left\|#2\right\|_{#1}}\xspace}", r"\n[1]{v} \le |x|"),
        (r"\DeclarePairedDelimiter{\n}{\lVert}{\rVert}", r"\n[\big]{v}_1 \le |x|"),
        (r"\DeclarePairedDelimiterX{\n}[2]{\lVert}{\rVert}{#2}", r"\n*{u}{v}_1 \le |x|"),
        (
            r"\DeclarePairedDelimiter\abs{\lvert}{\rvert} \let\old\abs \def\abs{\@ifstar{\old}{\old*}}",
            r"\|v\|_1 \le \abs{x}",
        ),
    ],
)
def test_macros_of_common_preambles(preamble, written):
    assert steps(written, preamble=preamble) == steps(r"\|v\|_1 \le |x|")
