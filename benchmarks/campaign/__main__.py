"""Holds the provers against the refuter on mutants and random claims. The exit status is 1 if there is a fault.

python -m benchmarks.campaign [--claims N] [--only GROUP ...] [--seed N] [--log FILE [--figures]]
"""

import argparse
import json
import os
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.campaign.claims import (
    Case,
    action_cases,
    chosen_cases,
    distinct,
    has_matrix_notation,
    has_new_notation,
    has_time,
    matrix_cases,
    matrix_mutant_cases,
    mutant_cases,
    random_cases,
    time_cases,
)
from benchmarks.campaign.forgery import RULES_OF_EIGENVALUES
from benchmarks.campaign.trial import Manner, try_case
from etd_sym.tex.printing import latex

VERDICTS = ("proved", "refuted", "undefined", "neither", "both")
GROUPS = {
    "mutants": (mutant_cases, 3),
    "random": (random_cases, 6),
    "chosen": (chosen_cases, 1),
    "mdp-mutants": (partial(mutant_cases, new_notation=True), 1),
    "mdp-random": (action_cases, 5),
    "time-mutants": (partial(mutant_cases, timed=True), 2),
    "time-random": (time_cases, 7),
    "matrix-mutants": (matrix_mutant_cases, 3),
    "matrix-random": (matrix_cases, 4),
}
"""Each with the number of its batches in a round."""

BATCH = 4  # claims that come together, and share their values and a certificate
BLIND_EVERY, LEMMAS_EVERY, THOROUGH_EVERY = 8, 3, 23  # batches
QUICK_SECONDS, THOROUGH_SECONDS = 0.2, 2.0
SLOWER_WITH_MATRICES = 3

Record = dict[str, Any]


class Entry(NamedTuple):
    group: str
    case: Case
    manner: Manner


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=20_000, help="in all the groups together")
    parser.add_argument("--only", choices=GROUPS, nargs="+", help="take them from these groups")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--log", type=Path, help="a line for each claim; a run with the same options goes on from it")
    parser.add_argument("--figures", action="store_true", help="try no claim, and only count those in the log")
    options = parser.parse_args(arguments)
    path = options.log or Path(os.devnull)
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()] if path.exists() else []
    if not options.figures:
        with path.open("a", encoding="utf-8") as log:
            for entry in islice(entries(options.only, options.seed), len(records), options.claims):
                records.append(_tried(entry))
                print(json.dumps(records[-1]), file=log, flush=True)
    _print_figures(records)
    return int(any(record["faults"] for record in records))


def entries(only: Collection[str] | None, seed: int) -> Iterator[Entry]:
    """Without end, and no claim twice. The groups take turns, so a run that stops early has its share of each."""
    seen: set[Any] = set()
    sources = {group: distinct(cases(seed), seen) for group, (cases, _) in GROUPS.items() if group in (only or GROUPS)}
    for turn in count():
        for group, source in sources.items():
            share = GROUPS[group][1]
            for batch in range(turn * share + 1, (turn + 1) * share + 1):
                thorough = batch % THOROUGH_EVERY == 0
                factor = SLOWER_WITH_MATRICES if group.startswith("matrix") else 1
                manner = Manner(
                    blind=batch % BLIND_EVERY == 0 and not group.startswith("time"),
                    lemmas=batch % LEMMAS_EVERY == 0,
                    thorough=thorough,
                    seconds=THOROUGH_SECONDS if thorough else QUICK_SECONDS * factor,
                )
                yield from (Entry(group, case, manner) for case in islice(source, BATCH))


def _tried(entry: Entry) -> Record:
    (group, case, manner), start = entry, time.process_time()
    outcome = try_case(case, manner)
    return {
        "group": "blind" if manner.blind else group,
        "verdict": outcome.verdict,
        "origin": f"{case.family}, {case.step.id}, {case.step.location}",
        "faults": [f"{latex(case.step.relation)}: {fault}" for fault in outcome.faults],
        "counts": {
            "claims with time": has_time(case.step),
            "claims in the notation for actions": has_new_notation(case.step),
            "claims in the notation for matrices": has_matrix_notation(case.step),
            "claims tried thoroughly": manner.thorough,
            "claims on which the prover ran out of time": outcome.is_cut_short,
            "of those, claims with time": outcome.is_cut_short and has_time(case.step),
            "proofs that instantiate a fact": "instantiate" in outcome.rules,
            "proofs with an induction": "induction" in outcome.rules,
            "proofs with a rule about eigenvalues": not outcome.rules.isdisjoint(RULES_OF_EIGENVALUES),
            "certificates offered for false steps": outcome.forgeries,
            "faults": len(outcome.faults),
            "seconds of CPU time": round(time.process_time() - start, 3),
        },
    }


def _print_figures(records: list[Record]) -> None:
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    for number, record in enumerate(records):
        verdicts[record["group"]][record["verdict"]] += 1
        totals.update(record["counts"])
        for fault in record["faults"]:
            print(f"claim {number} ({record['origin']}): {fault}")
    rows = [("", "claims", *VERDICTS), *(_row(group, verdicts[group]) for group in (*GROUPS, "blind"))]
    for row in (*rows, _row("all", sum(verdicts.values(), Counter()))):
        print("".join(cell.rjust(15) for cell in row))
    for what, total in totals.items():
        print(f"{total:15.0f} {what}")


def _row(group: str, tally: Counter[str]) -> tuple[str, ...]:
    return group, str(tally.total()), *(str(tally[verdict]) for verdict in VERDICTS)


if __name__ == "__main__":
    sys.exit(main())
