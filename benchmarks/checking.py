"""Wall time of whole processes, as ratios within one run.

python benchmarks/checking.py [start] [rerun] [rivals] [scale] [chain]
"""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median

from etd_sym.shipped import PROOFS

TIME_LIMIT = 60
RERUNS = 7
ETD_SYM = str(Path(sys.executable).parent / "etd-sym")

EASY_EDITS = {
    "an early": ("values.tex", r"= T^\pi V^\pi .", r"= \frac{NUMBER}{NUMBER} T^\pi V^\pi ."),
    "a middle": ("kappa.tex", r"\sqrt{\gamma} < 1 .", r"\sqrt{\gamma} < 1 + NUMBER ."),
    "a late": ("example.tex", r"{(1 - \epsilon)^2}{1 - \gamma}", r"{NUMBER (1 - \epsilon)^2}{NUMBER (1 - \gamma)}"),
}

INEQUALITY = r"""
% etd: let \gamma : real
% etd: assume 0 \le \gamma < 1
% etd: let P : stochastic matrix
% etd: let d : positive distribution
% etd: let v : vector
% etd: define f^\top = d^\top (I - \gamma P)^{-1}
% etd: claim inequality : \|v\|_f^2 - \gamma \|P v\|_f^2 \ge \|v\|_d^2
"""


def seconds(*command: str | Path, repeats: int = 1, limit: float | None = None) -> float:
    """The best of several runs, each of which must succeed."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True, timeout=limit)
        times.append(time.perf_counter() - start)
    return min(times)


def start(folder: Path) -> None:
    unit = seconds(sys.executable, "-c", "import sympy", repeats=5)
    print(f"import sympy: {unit:.2f} s")
    seconds(ETD_SYM, "verify")  # fills the cache
    for arguments, repeats in (
        ("--help", 5),
        ("verify", 5),
        ("verify --no-cache", 2),
        ("verify --no-cache --jobs 1", 1),
    ):
        taken = seconds(ETD_SYM, *arguments.split(), repeats=repeats)
        print(f"etd-sym {arguments}: {taken:.2f} s, {taken / unit:.1f} times import sympy")


def steps_that_stay_tested() -> list[str]:
    """True by Jensen's inequality, in powers that are too high for the prover and for z3."""
    means = [rf"(\sum_s d(s) v(s))^{{{n}}} \le \sum_s d(s) v(s)^{{{n}}}" for n in range(42, 72, 2)]
    bound = r"(\sum_s d(s) u(s) v(s))^{N} \le (\sum_s d(s) u(s)^{N}) \|v\|_\infty^{N}"
    return means + [bound.replace("N", str(n)) for n in range(14, 44, 2)]


def tested_file(easy_at: int | None = None, number: int = 0) -> str:
    claims = [f"claim hard-{place} : {each}" for place, each in enumerate(steps_that_stay_tested())]
    if easy_at is not None:
        claims.insert(easy_at, rf"claim easy : \|v\|_\infty \le \|v\|_\infty + x^2 + {number}")
    lines = ["let x : real", "let d : positive distribution", "let u, v : vector", *claims]
    return "".join(f"% etd: {line}\n" for line in lines)


def wall_and_cpu(*command: str | Path) -> tuple[float, float]:
    """Seconds. Those of the CPU count the command's own children too."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return seconds(*command), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def time_reruns(name: str, path: Path, edit: Callable[[int], object] = lambda _: None) -> None:
    """Each run has an `import sympy` just before it, and an edit that no run has seen."""
    runs = []
    for number in range(1, RERUNS + 1):
        edit(number)
        runs.append((*wall_and_cpu(sys.executable, "-c", "import sympy"), *wall_and_cpu(ETD_SYM, "check", path)))
    unit, cpu_unit, taken, cpu = map(median, zip(*runs, strict=True))
    print(f"{name}: {taken:.2f} s, {taken / unit:.2f} times import sympy, {cpu / cpu_unit:.2f} in CPU time", flush=True)


def rerun(folder: Path) -> None:
    paper = shutil.copytree(PROOFS, folder / "proofs") / "paper.tex"
    print(f"the paper, with an empty cache: {seconds(ETD_SYM, 'check', paper):.1f} s")
    time_reruns("the paper, unchanged", paper)
    for place, (name, old, new) in EASY_EDITS.items():
        text = (part := paper.with_name(name)).read_text()
        if old not in text:
            raise ValueError(f"{name} no longer has {old}")
        time_reruns(f"the paper, {place} step edited", paper, partial(edit_part, part, text, old, new))
        part.write_text(text)

    (path := folder / "tested.tex").write_text(tested_file())
    print(f"30 tested steps, with an empty cache: {seconds(ETD_SYM, 'check', path):.1f} s")
    report = json.loads(subprocess.run([ETD_SYM, "check", path, "--json"], capture_output=True, check=True).stdout)
    if (verdicts := [step["verdict"] for step in report["steps"]]) != ["tested"] * 30:
        raise ValueError(f"the steps no longer stay tested: {verdicts}")
    time_reruns("30 tested steps, unchanged", path)
    for place, at in (("first", 0), ("middle", 15), ("last", 30)):
        name = f"30 tested steps, an easy {place} one edited"
        time_reruns(name, path, lambda number, at=at: path.write_text(tested_file(at, 100 * at + number)))


def edit_part(part: Path, text: str, old: str, new: str, number: int) -> None:
    part.write_text(text.replace(old, new.replace("NUMBER", str(number)), 1))


def rivals(folder: Path) -> None:
    (path := folder / "inequality.tex").write_text(INEQUALITY)
    ours = seconds(ETD_SYM, "check", path, "--no-cache", "--require", "proved", repeats=3)
    print(f"etd-sym, all sizes: proved in {ours:.2f} s")
    for tool in ("z3", "sympy"):
        for states in "234":
            try:
                taken = seconds(sys.executable, Path(__file__).with_name("rivals.py"), tool, states, limit=TIME_LIMIT)
                outcome = f"proved in {taken:.2f} s, {taken / ours:.1f} times as long"
            except subprocess.TimeoutExpired:
                outcome = f"no answer in {TIME_LIMIT} s, {TIME_LIMIT / ours:.0f} times as long"
            except subprocess.CalledProcessError:
                outcome = "cannot decide"
            print(f"{tool}, {states} states: {outcome}", flush=True)


def copies_of_the_paper(count: int) -> str:
    """Each copy declares its symbols anew, so that nothing worked out for one serves another."""
    parts = re.findall(r"\\input\{(.*)\}", (PROOFS / "paper.tex").read_text())
    paper = re.sub(r"% etd: use .*", "", "".join((PROOFS / f"{part}.tex").read_text() for part in parts))

    def copy(number: int) -> str:
        def renamed(line: re.Match[str]) -> str:
            return line[1] + ", ".join(f"{name}-{number}" for name in line[2].split(", "))

        return re.sub(r"(% etd: (?:check|by|repairs) )([\w-]+(?:, [\w-]+)*)", renamed, paper)

    return "".join(f"% etd: begin\n{copy(number)}% etd: end\n" for number in range(count))


def scale(folder: Path) -> None:
    times = []
    for count in (1, 10):
        (path := folder / f"copies-{count}.tex").write_text(copies_of_the_paper(count))
        times.append(seconds(ETD_SYM, "check", path, "--no-cache", "--require", "proved"))
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"the paper: {times[0]:.1f} s; ten copies: {times[1]:.1f} s, {times[1] / times[0]:.1f} times as long")
    print(f"the largest process: {megabytes:.0f} MB")


def chain(folder: Path) -> None:
    """Many scalars that assumptions tie together, so that none of them can be set aside."""
    unit = seconds(sys.executable, "-c", "import sympy", repeats=5)
    for links in (25, 50):
        names = [f"x_{{{number}}}" for number in range(1, links + 2)]
        assumptions = [rf"assume {low} \le {high}" for low, high in pairwise(names)]
        lines = [f"let {', '.join(names)} : real", *assumptions, rf"claim ends : {names[0]} \le {names[-1]}"]
        (path := folder / f"chain-{links}.tex").write_text("".join(f"% etd: {line}\n" for line in lines))
        taken = seconds(ETD_SYM, "check", path, "--no-cache", "--require", "proved", repeats=3)
        print(f"a chain of {links} assumptions: {taken:.2f} s, {taken / unit:.1f} times import sympy")


if __name__ == "__main__":
    benchmarks = {"start": start, "rerun": rerun, "scale": scale, "rivals": rivals, "chain": chain}
    with tempfile.TemporaryDirectory() as name:
        os.environ["ETD_SYM_CACHE_DIR"] = name
        for chosen in sys.argv[1:] or benchmarks:
            benchmarks[chosen](Path(name))
