import pytest

import etd_sym

MARKED_UP = r"""
% etd: section <i>Bounds</i> & 50%
% etd: let x, \input, \href, \write, \text{<script>}, y_{a\&b}, \hat{z}', α, ж : real
% etd: let v : vector
% etd: let P : stochastic matrix
% etd: claim names : \input + \href + \write + \text{<script>} + y_{a\&b} + \hat{z}' + α + ж \ge -1
% etd: note 50% & é 定理 \input{nothing} \write18{ls} ^^5cinput <img src=x onerror=alert(1)> $ # ~ {
% etd: check chain
\begin{align} (x+1)^2 &= x^2 + 2x + 1 \tag{<b>1</b>} \\ &\le x^2 \end{align}
% etd: claim fine : \mathbf{1}^\top P^\top v = \mathbf{1}^\top v
% etd: claim wide : (x+1)^{12} = x^{12} + 12 x^{11} + 66 x^{10} + 220 x^9 + 495 x^8 + 792 x^7 + 924 x^6 + TAIL
% etd: claim unreadable : x = </pre><u>\input{nothing}
""".replace("TAIL", "792 x^5 + 495 x^4 + 220 x^3 + 66 x^2 + 12 x + 1 + x - x + x^2 - x^2")


@pytest.fixture
def marked_up(write):
    """A report on a file with HTML and LaTeX wherever an author can put them."""
    return etd_sym.check(write(MARKED_UP, "<s>a%&_é.tex"), jobs=1)


@pytest.fixture(scope="session")
def whole_paper():
    return etd_sym.verify()
