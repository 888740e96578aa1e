"""Holds the provers against the refuter on mutants and random claims. The exit status is 1 if there is a fault.

python -m benchmarks.campaign [--claims N] [--only GROUP] [--jobs N] [--seed N] [--verbose]
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice
from multiprocessing import Pool
from typing import NamedTuple

from benchmarks.campaign.claims import (
    Case,
    action_cases,
    chosen_cases,
    distinct,
    has_new_notation,
    mutant_cases,
    random_cases,
)
from benchmarks.campaign.trial import Outcome, try_case
from etd_sym.tex.printing import latex

VERDICTS = ("proved", "refuted", "undefined", "neither", "both")
GROUPS = {
    "mutants": (mutant_cases, 0.22),
    "random": (random_cases, 0.16),
    "chosen": (chosen_cases, 0.07),
    "mdp-mutants": (partial(mutant_cases, new_notation=True), 0.2),
    "mdp-random": (action_cases, 0.35),
}
"""Each with its share of the claims."""

BATCH = 4  # claims that come together, and share their values and a certificate
BLIND_EVERY, LEMMAS_EVERY = 8, 3  # batches


class Entry(NamedTuple):
    group: str
    case: Case
    blind: bool
    lemmas: bool


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=2400, help="in all the groups together")
    parser.add_argument("--only", choices=GROUPS, help="run one group's share")
    parser.add_argument("--jobs", type=int, choices=range(1, 65), metavar="N", default=2, help="processes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="print each claim's verdict")
    options = parser.parse_args()
    entries = list(_entries(options.claims, options.only, options.seed))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    with Pool(options.jobs) as pool:
        results = zip(entries, pool.imap(_timed, entries, chunksize=BATCH), strict=True)
        for number, ((group, case, blind, lemmas), (outcome, milliseconds)) in enumerate(results):
            counts["blind" if blind else group][outcome.verdict] += 1
            totals.update(new=has_new_notation(case.step), lemmas=lemmas, cited=outcome.cites_a_lemma)
            totals.update(forgeries=outcome.forgeries, faults=len(outcome.faults), milliseconds=milliseconds)
            if options.verbose or outcome.faults:
                origin = f"{case.family}, {case.step.id}, {case.step.location}"
                print(f"{number} {milliseconds} ms {group} {outcome.verdict} ({origin})", flush=True)
            if outcome.faults:
                print(latex(case.step.relation), *outcome.faults, sep="\n", flush=True)
    _print_table(counts)
    print(f"{totals['new']} claims in the notation for actions, which is {totals['new'] / max(len(entries), 1):.0%}")
    print(f"{totals['lemmas']} claims with the lemma stage; {totals['cited']} proofs cite a lemma")
    print(f"{totals['forgeries']} certificates offered for false steps; {totals['faults']} faults")
    print(f"{totals['milliseconds'] / 1000:.0f} s of CPU time")
    return int(totals["faults"] > 0)


def _entries(claims: int, only: str | None, seed: int) -> Iterator[Entry]:
    for group, (cases, share) in GROUPS.items():
        if only in (None, group):
            for number, case in enumerate(islice(distinct(cases(seed)), round(claims * share))):
                batch = number // BATCH + 1
                yield Entry(group, case, batch % BLIND_EVERY == 0, batch % LEMMAS_EVERY == 0)


def _timed(entry: Entry) -> tuple[Outcome, int]:
    start = time.process_time()
    outcome = try_case(entry.case, entry.blind, entry.lemmas)
    return outcome, round(1000 * (time.process_time() - start))


def _print_table(counts: dict[str, Counter[str]]) -> None:
    rows: list[tuple[str, ...]] = [("", "claims", *VERDICTS)]
    for group in sorted(counts, key=lambda name: name == "blind"):
        rows.append(_row(group, counts[group]))
    for row in (*rows, _row("all", sum(counts.values(), Counter()))):
        print("".join(cell.rjust(12) for cell in row))


def _row(group: str, tally: Counter[str]) -> tuple[str, ...]:
    return group, str(tally.total()), *(str(tally[verdict]) for verdict in VERDICTS)


if __name__ == "__main__":
    sys.exit(main())
