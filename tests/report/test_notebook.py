import base64
import re

import pytest
import sympy

from etd_sym import Model, analyze, derive, simulate


def row(analysis, label):
    return next(line for line in analysis._repr_markdown_().splitlines() if f"| {label} |" in line)


def test_an_analysis_is_a_typeset_table():
    analysis = analyze("theta-2theta")
    assert r"\frac{1}{19}" in row(analysis, r"$\kappa$")
    assert "0.923380" in row(analysis, "true, unprojected")
    assert "| no: " in row(analysis, "stable")


@pytest.mark.parametrize("arithmetic", ["exact", "float", "mpmath"])
def test_long_vectors_are_shortened(arithmetic):
    model = Model(gamma=0.5, P_pi=[["1/12"] * 12] * 12, d_mu=["1/12"] * 12)
    assert r"\ldots" in row(analyze(model, arithmetic=arithmetic), "$f$")


def test_closed_forms_and_conditions_are_typeset():
    assert r"1 - \gamma \lambda" in row(analyze("two-state", values={"lambda": "lambda"}), r"$\beta$")
    assert "| if $" in row(analyze("theta-2theta", values={"gamma": "gamma"}), "stable")


def test_the_name_of_a_state_stays_text():
    model = Model(gamma=0.5, P_pi=[[0, 1], [0, 1]], d_mu=[0.5, 0.5], states=["<b>left</b>", "right"])
    lines = [line for line in analyze(model)._repr_markdown_().splitlines() if "<b>" in line]
    assert lines
    assert all(line.startswith("    ") for line in lines)


def test_a_simulation_shows_its_plot_and_its_verdict():
    page = simulate("theta-2theta", algorithm="td", expected=True)._repr_html_()
    assert base64.b64decode(re.search('base64,([^"]+)', page)[1]).startswith(b"\x89PNG")
    assert "Diverged." in page


def test_derive_and_analyze_share_their_symbols():
    analysed = analyze("two-state", values={"lambda": "lambda"}).m
    derived = derive("example.m")["example.m"]
    assert derived.free_symbols == analysed.free_symbols == set(sympy.symbols("gamma lam epsilon"))
    assert sympy.simplify(derived - analysed).is_zero_matrix
