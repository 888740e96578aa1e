"""Wall time of whole processes, as ratios within one run.

python benchmarks/checking.py [start] [rivals] [scale] [chain]
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from etd_sym.shipped import PROOFS

TIME_LIMIT = 60
ETD_SYM = str(Path(sys.executable).parent / "etd-sym")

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
    benchmarks = {"start": start, "scale": scale, "rivals": rivals, "chain": chain}
    with tempfile.TemporaryDirectory() as name:
        os.environ["ETD_SYM_CACHE_DIR"] = name
        for chosen in sys.argv[1:] or benchmarks:
            benchmarks[chosen](Path(name))
