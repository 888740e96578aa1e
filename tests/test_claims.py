"""Claims from the literature, with known answers."""

import json
from pathlib import Path

import pytest

import etd_sym

FOLDER = Path(__file__).parent / "claims"
RIGHT = {"true": "proved", "false": "refuted", "undefined": "undefined", "vacuous": "unknown"}
LABELLED = {
    path.parent / name: label
    for path in sorted(FOLDER.glob("*/labels.json"))
    for name, label in json.loads(path.read_text()).items()
}


def name_of(path):
    return f"{path.parent.name}/{path.stem}"


@pytest.mark.parametrize(
    "path", [path for path, label in LABELLED.items() if not label.get("out of reach")], ids=name_of
)
def test_the_worst_verdict_is_the_right_one(path):
    report, label = etd_sym.check(path), LABELLED[path]
    worst = list(report.counts)[-1] if report.counts else None
    if label["truth"] == "error" or (label.get("or_error") and report.errors):
        assert report.exit_status == 2
        assert worst != "refuted" or label["truth"] != "true"
    elif not (label.get("or_warning") and report.warnings):
        assert worst == RIGHT[label["truth"]]
        assert worst == "refuted" or not report.errors
        assert not report.warnings
