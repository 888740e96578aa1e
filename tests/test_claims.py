"""Claims from the literature, with known answers."""

import json
from pathlib import Path

import pytest

import etd_sym
from tests.snapshot import ROOT, SNAPSHOT, assert_no_worse

FOLDER = Path(__file__).parent / "claims"
RIGHT = {"true": "proved", "false": "refuted", "undefined": "undefined", "vacuous": "unknown"}
LABELLED = {
    path.parent / name: label
    for path in sorted(FOLDER.glob("*/labels.json"))
    for name, label in json.loads(path.read_text()).items()
}


def name_of(path):
    return f"{path.parent.name}/{path.stem}"


def key_of(path):
    return path.relative_to(ROOT).as_posix()


def test_every_claim_of_the_snapshot_is_still_checked():
    assert {name for name in SNAPSHOT if name.startswith("tests/")} <= set(map(key_of, LABELLED))


@pytest.mark.parametrize("path", LABELLED, ids=name_of)
def test_the_worst_verdict_is_the_right_one(path):
    if LABELLED[path].get("slow"):
        pytest.skip("the search takes minutes to give up")
    report, label = etd_sym.check(path), LABELLED[path]
    worst = list(report.counts)[-1] if report.counts else None
    if key_of(path) in SNAPSHOT:
        assert_no_worse(report, key_of(path))
    if label.get("out of reach"):
        assert label["truth"] == "true"
        assert report.exit_status < 2
        assert worst not in ("undefined", "refuted")
    elif label["truth"] == "error" or (label.get("or_error") and report.errors):
        assert report.exit_status == 2
        assert worst != "refuted" or label["truth"] != "true"
    elif not (label.get("or_warning") and report.warnings):
        assert worst == RIGHT[label["truth"]]
        assert worst == "refuted" or not report.errors
        assert bool(report.warnings) == label.get("warns", False)
