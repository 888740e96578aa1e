"""The verdicts of the first release, below which none may fall."""

import json
from pathlib import Path

ROOT = Path(__file__).parent.parent
SNAPSHOT = json.loads((ROOT / "tests" / "stored" / "verdicts.json").read_text())

_OPEN = ["unknown", "tested", "proved-for-sizes"]
NO_WORSE = {
    **{verdict: {*_OPEN[place:], "proved", "undefined", "refuted"} for place, verdict in enumerate(_OPEN)},
    "proved": {"proved"},
    "undefined": {"undefined", "refuted"},
    "refuted": {"refuted"},
}
"""A verdict is worse if it says less. To lose a counterexample is as bad as to lose a proof."""


def assert_no_worse(report, *names):
    """The report is on the files with these paths from the root. A step that is gone counts as worse."""
    found = {step.id: step.verdict.value for step in report.steps}
    for name in names:
        for step, stored in SNAPSHOT[name].items():
            assert found.get(step) in NO_WORSE[stored], f"{name}: {step} was {stored}, and is {found.get(step)}"
