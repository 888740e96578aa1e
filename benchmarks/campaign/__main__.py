"""Holds the provers against the refuter on mutants and random claims. The exit status is 1 if there is a fault.

python -m benchmarks.campaign [--mutants N] [--random N] [--chosen N] [--blind N] [--seed N] [--verbose]
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from benchmarks.campaign.claims import Case, chosen_cases, distinct, mutant_cases, random_cases
from benchmarks.campaign.trial import try_case
from etd_sym.tex.printing import latex

VERDICTS = ("proved", "refuted", "undefined", "neither", "both")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=1200)
    parser.add_argument("--random", type=int, default=1000)
    parser.add_argument("--chosen", type=int, default=400, help="claims with an assumption at a chosen state")
    parser.add_argument("--blind", type=int, default=300, help="further claims, a third of each sort")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="print each claim's verdict")
    options = parser.parse_args()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    forgeries = faults = 0
    for number, (group, case) in enumerate(_cases(options)):
        outcome = try_case(case, blind=group == "blind")
        counts[group][outcome.verdict] += 1
        forgeries, faults = forgeries + outcome.forgeries, faults + len(outcome.faults)
        if options.verbose or outcome.faults:
            origin = f"{case.family}, {case.step.location}"
            print(f"{number} {time.process_time():.1f}s {group} {outcome.verdict} ({origin})", flush=True)
        if outcome.faults:
            print(latex(case.step.relation), *outcome.faults, sep="\n", flush=True)
    _print_table(counts)
    print(f"{forgeries} certificates offered for false steps; {faults} faults; {time.process_time():.0f} s of CPU time")
    return int(faults > 0)


def _cases(options: argparse.Namespace) -> Iterator[tuple[str, Case]]:
    mutants, randoms, chosen = (distinct(cases(options.seed)) for cases in (mutant_cases, random_cases, chosen_cases))
    for group, source, number in (
        ("mutants", mutants, options.mutants),
        ("random", randoms, options.random),
        ("chosen", chosen, options.chosen),
        ("blind", mutants, options.blind // 3),
        ("blind", randoms, options.blind // 3),
        ("blind", chosen, options.blind - 2 * (options.blind // 3)),
    ):
        yield from ((group, case) for case in islice(source, number))


def _print_table(counts: dict[str, Counter[str]]) -> None:
    rows: list[tuple[str, ...]] = [("", "claims", *VERDICTS)]
    for group, tally in {**counts, "all": sum(counts.values(), Counter())}.items():
        rows.append((group, str(tally.total()), *(str(tally[verdict]) for verdict in VERDICTS)))
    for row in rows:
        print("".join(cell.rjust(11) for cell in row))


if __name__ == "__main__":
    sys.exit(main())
