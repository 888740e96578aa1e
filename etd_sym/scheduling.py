"""Works through the steps that are to be checked."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

from etd_sym.results import StepResult
from etd_sym.terms import Document


class Job(NamedTuple):
    """A step, by the positions of its document, its claim and itself."""

    document: int
    claim: int
    step: int


def run(
    documents: Sequence[Document], jobs: Sequence[Job], all_routes: bool
) -> Generator[tuple[Job, StepResult], None, None]:
    if not jobs:
        return
    from etd_sym.prove.search import Prover
    from etd_sym.routes import judge

    provers = [Prover([*document.used_claims, *document.claims]) for document in documents]
    for job in jobs:
        claim = documents[job.document].claims[job.claim]
        yield job, judge(claim, claim.steps[job.step], provers[job.document], all_routes)
