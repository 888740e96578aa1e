"""From proof files to a report."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from difflib import get_close_matches

from etd_sym.arguments import Progress, require_each, require_progress, require_type
from etd_sym.checking.checker import Job, Work
from etd_sym.checking.comparison import closed_forms_against_numpy
from etd_sym.checking.head_start import HeadStart
from etd_sym.checking.results import ClaimResult, Report, StepResult
from etd_sym.checking.scheduling import run
from etd_sym.collecting import seldom_collecting
from etd_sym.errors import InputError
from etd_sym.files import Source
from etd_sym.shipped import PAPER
from etd_sym.terms import Claim, Document, ReadError, ReadWarning, Verdict

MAX_JOBS = 64


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the claims that were finished by then."""

    def __init__(self, report: Report, steps_in_all: int):
        self.report, self.steps_in_all = report, steps_in_all


def check(
    *sources: Source,
    only: str | Iterable[str] = (),
    require: str = "tested",
    strict: bool = False,
    all_routes: bool = False,
    suggest: bool = False,
    cache: bool = True,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Report:
    r"""Check proof files. A source is a path, or the LaTeX itself.

    What cannot be read is listed in the report's `errors`, and the other claims are still checked.

    Args:
        only: the IDs of the claims to check; by default all.
        require: the worst verdict that passes.
        strict: whether a warning fails the check.
        all_routes: run every route on every step, and not only until one decides.
        suggest: look for edits after which a refuted or undefined step is proved.
        cache: whether to read and write the cache.
        jobs: how many processes to use; by default one for each core.
        progress: called after each step with the steps done and the steps in all.

    >>> report = check("% etd: let x : real\n% etd: claim square : x^2 \\ge x")
    >>> print(report["square.1"].verdict, report["square.1"].counterexample.values)
    refuted {'x': '1/2'}
    """
    from etd_sym.tex.document import read_source

    require_each("source", sources, str | os.PathLike, "a path or LaTeX text")
    with seldom_collecting():
        work = Work([read_source(source) for source in sources], all_routes, cache, suggest=suggest)
    return check_documents(work, only, require, strict, jobs, progress)


def verify(
    *,
    only: str | Iterable[str] = (),
    require: str = "tested",
    strict: bool = False,
    all_routes: bool = False,
    suggest: bool = False,
    cache: bool = True,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Check the paper, and then the results that go beyond it, from the proof files that come with the package.

    The options are those of `check`. sympy gives a second opinion on each step and, unless `only` is given, its closed
    forms are held against the numpy implementation.

    >>> [f"{step.id} {step.verdict}" for step in verify(only="eq9").steps]
    ['eq9.1 proved', 'eq9.2 proved']
    """
    from etd_sym.tex.document import read_source

    with seldom_collecting():
        work = Work([read_source(source) for source in PAPER], all_routes, cache, is_paper=True, suggest=suggest)
    return check_documents(work, only, require, strict, jobs, progress)


def read_formula(formula: str, number: int = 1) -> Document:
    """One formula in the paper's notation. Its number tells it from those given before it."""
    from etd_sym.tex.document import read_text

    # Once the lines are joined, a comment would take the later ones with it.
    relation = " ".join(re.sub(r"(\\.)|%.*", r"\1", formula).split()).strip("$")
    name = "formula" if number == 1 else f"formula-{number}"
    return read_text(f"% etd: use etd\n% etd: claim {name} : {relation}", f"<{name}>")


def check_documents(
    work: Work,
    only: str | Iterable[str],
    require: str,
    strict: bool,
    processes: int | None,
    progress: Progress | None,
    head_start: HeadStart | None = None,
) -> Report:
    documents = work.documents
    if not documents:
        raise InputError("there is nothing to check: name a proof file")
    require_progress(progress)
    require_jobs(processes)
    required = verdict_named(require)
    chosen = _chosen(documents, only)
    jobs = [
        Job(number, position, step)
        for number, document in enumerate(documents)
        for position, claim in enumerate(document.claims)
        if claim.id in chosen
        for step in range(len(claim.steps))
    ]
    is_whole_paper = work.is_paper and all(claim.id in chosen for each in documents for claim in each.claims)
    done: dict[Job, StepResult] = {}
    try:
        with closing(run(work, jobs, processes, head_start)) as results:
            for job, result in results:
                done[job] = result
                if progress:
                    progress(len(done), len(jobs))
        compared = closed_forms_against_numpy(work.use_cache and not work.all_routes) if is_whole_paper else None
    except KeyboardInterrupt:
        raise Interrupted(_report(documents, chosen, done, required, strict), len(jobs)) from None
    return replace(
        _report(documents, chosen, done, required, strict), _uses_cache=work.use_cache, _closed_forms=compared
    )


def _report(
    documents: Sequence[Document], chosen: Collection[str], done: dict[Job, StepResult], required: Verdict, strict: bool
) -> Report:
    claims = []
    for number, document in enumerate(documents):
        for position, claim in enumerate(document.claims):
            jobs = [Job(number, position, step) for step in range(len(claim.steps))]
            steps = tuple(done[job] for job in jobs if job in done)
            if claim.id in chosen and (steps or not jobs):
                errors = tuple(error for error in document.errors if error.claim == claim.id)
                warnings = tuple(warning for warning in document.warnings if warning.claim == claim.id)
                claims.append(ClaimResult(number, document.file, claim, steps, errors, warnings))
    is_whole = all(claim.id in chosen for document in documents for claim in document.claims)

    # The line for an undeclared name is offered once, so a chosen claim's error may send the author to another claim.
    places = {place for claim in claims for error in claim.errors for place in error._points_to}
    cited = {claim.id for document in documents for claim in document.claims if claim.location in places}

    def is_relevant(remark: ReadError | ReadWarning) -> bool:
        return is_whole or remark.claim is None or remark.claim in chosen or remark.claim in cited

    return Report(
        tuple(claims),
        errors=tuple(error for each in documents for error in each.errors if is_relevant(error)),
        unchecked_displays=sum(each.unchecked_displays for each in documents),
        _required=required,
        # Two documents may load the same file.
        warnings=tuple(
            dict.fromkeys(warning for each in documents for warning in each.warnings if is_relevant(warning))
        ),
        _strict=strict,
        _documents=tuple(documents),
    )


def _chosen(documents: Sequence[Document], only: str | Iterable[str]) -> set[str]:
    claims: list[Claim] = [claim for document in documents for claim in document.claims]
    known = [claim.id for claim in claims]
    wanted = _claim_ids(only)
    # A file that cannot be read has a better message of its own.
    for name in wanted if known else ():
        if name not in known:
            raise InputError(
                f"no claim is called {name!r}; the nearest are {', '.join(get_close_matches(name, known, cutoff=0))}"
            )
    return set(wanted or known)


def _claim_ids(only: str | Iterable[str]) -> list[str]:
    require_type("only", only, Iterable, "a claim's ID or a list of them")
    given = [only] if isinstance(only, str) else list(only)
    for names in given:
        require_type("each ID in only", names, str, "a string")
    return [name.strip() for names in given for name in names.split(",")]


def require_jobs(processes: int | None) -> None:
    require_type("jobs", processes, int | None, "a whole number")
    if processes is not None and not 1 <= processes <= MAX_JOBS:
        raise InputError(f"the number of jobs must be from 1 to {MAX_JOBS}, not {processes}")


def verdict_named(name: str) -> Verdict:
    require_type("require", name, str, 'a verdict, such as "proved"')
    try:
        return Verdict(name.strip().lower())
    except ValueError:
        raise InputError(f"{name!r} is not a verdict; the verdicts are {', '.join(Verdict)}") from None
