"""Short proof files to explain, and the check that an explanation is a proof file itself."""

import re

from etd_sym.prove.search import Prover
from etd_sym.tex.document import read_text


def source(directives):
    return "% etd: " + re.sub(r"\s*;\s+", "\n% etd: ", directives)


def unproved_lines(document):
    read = read_text(document)
    assert not read.errors
    prover = Prover([*read.used_claims, *read.claims])
    steps = [step for claim in read.claims if claim.id.startswith("line-") for step in claim.steps]
    assert steps
    return [step.id for step in steps if not prover.find(step)]
