"""A small part of benchmarks/campaign/layouts.py, and that it sees a misreading where there is one."""

from collections import Counter
from itertools import islice

from benchmarks.campaign.layouts import outcome, trials
from etd_sym.tex import formula


def outcomes(number, folder):
    return Counter(outcome(trial, folder) for trial in islice(trials(seed=1), number))


def test_every_layout_gives_the_same_terms_or_an_error(tmp_path):
    found = outcomes(400, tmp_path)
    assert found["misread"] == 0
    assert found["same"] > 150


def test_a_reader_that_drops_any_remark_is_found_out(tmp_path, monkeypatch):
    monkeypatch.setattr(formula, "conditions_in", lambda *_: [])
    assert outcomes(40, tmp_path)["misread"] > 0
