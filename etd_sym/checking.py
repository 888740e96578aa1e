"""From proof files to a report."""

from collections.abc import Callable, Iterable

from etd_sym.errors import InputError
from etd_sym.files import Source, read_source
from etd_sym.results import ClaimResult, Report
from etd_sym.shipped import PROOFS
from etd_sym.terms import Document, Verdict

Progress = Callable[[int, int], None]
"""Called with the number of steps done and the number in all."""


def check(
    *sources: Source, require: str = "tested", all_routes: bool = False, progress: Progress | None = None
) -> Report:
    r"""Check proof files. A source is a path, or the LaTeX itself.

    What cannot be read is listed in the report's `errors`, and the other claims are still checked.

    >>> report = check("% etd: let x : real\n% etd: claim square : x^2 \\ge x")
    >>> report["square.1"].verdict.value
    'refuted'
    """
    if not sources:
        raise InputError("there is nothing to check: give a path, or the text of a proof file")
    return check_documents([read_source(source) for source in sources], require, all_routes, progress)


def verify(*, require: str = "tested", all_routes: bool = False, progress: Progress | None = None) -> Report:
    """Check the paper, and then the results that go beyond it, from the proof files that come with the package."""
    return check(PROOFS / "paper.tex", PROOFS / "beyond.tex", require=require, all_routes=all_routes, progress=progress)


def check_documents(documents: Iterable[Document], require: str, all_routes: bool, progress: Progress | None) -> Report:
    from etd_sym.prove.search import Prover
    from etd_sym.routes import judge

    required = _verdict_named(require)
    documents = list(documents)
    total = sum(len(claim.steps) for document in documents for claim in document.claims)
    results: list[ClaimResult] = []
    done = 0
    for document in documents:
        prover = Prover([*document.used_claims, *document.claims])
        for claim in document.claims:
            steps = []
            for step in claim.steps:
                if progress:
                    progress(done, total)
                steps.append(judge(claim, step, prover, all_routes))
                done += 1
            error = next((error for error in document.errors if error.claim == claim.id), None)
            results.append(ClaimResult(document.file, claim, tuple(steps), error))
    errors = tuple(error for document in documents for error in document.errors)
    return Report(tuple(results), errors, sum(document.unchecked_displays for document in documents), required)


def _verdict_named(name: str) -> Verdict:
    try:
        return Verdict(name.strip().lower())
    except ValueError:
        raise InputError(f"{name!r} is not a verdict; the verdicts are {', '.join(Verdict)}") from None
