"""Formulas with time that are refused by name, or read with a warning."""

import pytest

from etd_sym.tex.printing import latex
from tests.tex.course import checked, error_of, read, warnings_of


@pytest.mark.parametrize(
    ("side", "words"),
    [
        (r"\log t", "logarithms"),
        (r"e^{-\gamma t}", "exponential"),
        (r"\frac{\partial x_t}{\partial t}", "derivatives"),
        (r"\int_0^t c", "integrals"),
        (r"\lim_{t \to \infty} x_t", r"not at `\infty`"),
        (r"\limsup_{t \to \infty} x_t", "limits at infinity"),
        (r"\max_{0 \le k < H} x_k", "over times"),
        (r"\sup_k x_k", "over times"),
        (r"\sup_{k \in \mathbb{N}} x_k", "over times"),
        (r"\mathbb{E}[x_{t+1} \mid \mathcal{F}_t]", "filtration"),
        (r"\Pr(x_t > c)", "probabilities"),
        (r"O(\gamma^t)", "orders of magnitude"),
        (r"\gamma^{k t}", "linear"),
        (r"x_{k/2}", "linear"),
        (r"\gamma^m", "let m : natural"),
        ("v^t", "declare a sequence"),
        ("M^{(k)}", "two readings"),
        ("c(t)", "two readings"),
        ("y_t", "let y_t : real"),
        (r"\sum_t x_t", "needs its bounds"),
        (r"\sum_{i=1}^S x_i", "runs over a set"),
        (r"\sum_{i \in [H]} x_i", "from 0 or from 1"),
        (r"\sum_{i < j \le t} x_i x_j", "two readings"),
        (r"\sum_{t > i} x_i", "two readings"),
        (r"\sum_{j=1, j \ne i}^t x_j", "between two bounds"),
        (r"\Pi_{i=1}^t x_i", r"write \prod"),
        (r"\prod_{i=1}^t x_i M", "must be a scalar"),
        (r"\prod_{i=1}^\infty \gamma", "infinite products"),
        (r"\sum_{t=0}^\infty \gamma^t x_t", "terms of a sequence"),
        (r"\sum_{t=0}^\infty \gamma^t T^t v", "iterates"),
        (r"\sum_{t=0}^\infty (c^t M^t - M^t) v", "may diverge"),
        (r"\sum_{t=0}^\infty \gamma^t \sum_{n=0}^t c^n", "inner sum"),
        (r"\sum_{t=0}^\infty \gamma^t \sum_{n=t}^H \gamma^n", "inner sum"),
        (r"1 + \gamma + \cdots", "three terms"),
        (r"1 + 2 \gamma + 3 \gamma^2 + \cdots", "geometric"),
        (r"1 + \gamma + \gamma^2 + \gamma^4 + \cdots", "geometric"),
        (r"1 + \gamma + \gamma^2 - \cdots", "geometric"),
        (r"x_0 + x_1 + x_2 + \cdots", "geometric"),
        (r"1 + \gamma + \gamma^2 + \dots + \gamma^k", "dots leave terms out"),
        (r"x_{100000000}", "limit of 1000"),
        (r"\gamma^{k + 100000000}", "limit of 1000"),
        (r"\sum_{t=0}^{100000000} x_t", "limit of 1000"),
        (r"T^{1000} v", "16 times"),
    ],
)
def test_what_is_not_read_is_refused_by_name(side, words):
    assert words in error_of(f"{side} = 0")


@pytest.mark.parametrize(
    ("directives", "side", "words"),
    [
        ([r"let \mu : policy"], r"\max_\mu \mu(a \mid s)", "policies"),
        (["define e = x_k"], r"\sum_{k=0}^H e", "two readings"),
        (["let y_0 : real", "let y_k : real"], "y_0", "two readings"),
        (["define y_0 = 1", "define y_k = 1 / k"], r"\sum_{k=0}^H y_k", "two readings"),
        (["define y_{k+1} = c y_k"], "c", "uses itself"),
        (["let y_n : real"], r"\sum_{n=0}^H y_n", "above the `let`"),
        (["let s_t : state"], "c", "sequence of states"),
    ],
)
def test_a_declaration_that_cannot_serve_is_named(directives, side, words):
    assert words in error_of(f"{side} = 0", *directives)


def test_with_a_natural_t_a_raised_t_is_a_power():
    document = read("begin", "let T : natural", r"claim it : M^T v = M^{\mathsf{T}} v", "claim no : v^T v = 0", "end")
    assert latex(document.claims[0].steps[0].relation) == r"M^T v = M^\top v"
    assert r"write a transpose as ^\top" in document.errors[0].message


@pytest.mark.parametrize(
    ("directives", "doubtful", "plain", "words"),
    [
        ([], r"\prod_{i=0}^t (1 - \alpha_i)(x_0 - c)", r"\prod_{i=0}^t c (1 - \alpha_i)", "once for each"),
        ([], r"\prod_{i=1}^3 \alpha_i x_0", r"\prod_{i=1}^3 \alpha_i x_i", "once for each"),
        ([], r"\prod_{i=0}^t \alpha_i \prod_{i=0}^t x_i", r"\prod_{i=0}^t (\alpha_i c)", "once for each"),
        ([], r"\sum_{k=0}^H x_k - x_{k+1}", r"\sum_{k=0}^H x_k - x_t", "outer meaning"),
        ([], r"\sum_{k=0}^k x_k", r"\sum_{k=0}^{k=H} x_k", "outer meaning"),
        ([], r"\prod_{i=t}^1 x_i", r"\prod_{i=t}^H x_i", "counts upward"),
        (["let c^k : real"], "c^2", "(c^k)^2", "for a power"),
        ([r"define \alpha_t^i = x_i"], r"\alpha_t^2", r"\alpha_t^0", "for a power"),
    ],
)
def test_a_reading_that_may_not_be_meant_gets_a_warning(directives, doubtful, plain, words):
    assert words in warnings_of(f"{doubtful} = 0", *directives)
    assert words not in warnings_of(f"{plain} = 0", *directives)


@pytest.mark.parametrize("name", ["t!", "t^{2/3}", "e^{-ct}", r"\mathrm{V_t}", "t^*", "r_{tot}", r"\Delta t"])
def test_a_name_that_only_seems_to_vary_with_time_gets_a_warning(name):
    is_plain = name in ("t^*", "r_{tot}", r"\Delta t")
    assert ("mere spelling" in warnings_of("c = c", f"let {name} : real")) != is_plain


def test_what_is_assumed_of_a_hole_does_not_take_a_series_apart():
    series = r"\sum_{n=0}^\infty 2^{-n} \sum_{t=0}^{n-1} \gamma^t"  # which has a value at 1
    assert not checked(f"{series} = 0").errors
    assert "inner sum" in error_of("f(1) = 0", rf"define f(\gamma) = {series} for \gamma")


def test_an_empty_inner_sum_inverts_nothing():
    series = r"\sum_{n=%d}^\infty \sum_{t=0}^{n-1} \gamma^{n-1} \gamma^t = 0"
    assert not checked(series % 1).errors
    assert "inner sum" in error_of(series % 0)
