"""Sets true and false claims in many layouts, and requires of the reader the same terms or an error.

python -m benchmarks.campaign.layouts [--documents N] [--seed N]

A third of the documents also hold a condition that nothing assumes, and of those the reader may check no step.
The exit status is 1 if a document is misread.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.campaign.claims import random_cases
from etd_sym.terms import Relation
from etd_sym.tex.document import read_file, read_text
from etd_sym.tex.printing import latex

DECLARATIONS = r"""% etd: let a : real
% etd: let \gamma : positive real
% etd: assume \gamma < 1
% etd: let v : vector
% etd: let w : nonnegative vector
% etd: let d : positive distribution
% etd: let A : matrix
% etd: let P : stochastic matrix
% etd: let \theta : vector(k)
% etd: let \Phi : matrix(S, k)
% etd: let s : state
"""


def _choices(text: str) -> list[str]:
    return [choice.strip() for choice in re.split(r"¦|\n", text) if choice.strip()]


THIN = _choices(r"\, ¦ \! ¦ \hspace{1pt} ¦ \mkern2mu ¦ \allowbreak ¦ {} ¦ \vphantom{x} ¦ \mspace{-1mu} ¦ \nobreak")
WIDE = _choices(
    r"""\quad ¦ \qquad ¦ \;\; ¦ ~~~ ¦ \ \ \  ¦ \hspace{2em} ¦ \hspace*{\fill} ¦ \mspace{36mu} ¦ \mkern30mu ¦ \hskip 1cm
    \hphantom{xxx} ¦ \phantom{=} ¦ \enspace ¦ \hfill ¦ \text{\quad} ¦ \mbox{~~} ¦ \rule{1cm}{0pt} ¦ &&
    \makebox[2cm]{}"""
)
LABELS = _choices(r"(3) ¦ (2.1) ¦ (4b) ¦ [7] ¦ [1, 2] ¦ (ii) ¦ (\ast) ¦ \text{(iv)} ¦ (\ref{eq:x}) ¦ (B2)")
REASONS = _choices(
    r"""by Jensen ¦ by Lemma~\ref{lem:a} ¦ since $a \ge 0$ ¦ triangle inequality ¦ definition of $P$ ¦ by linearity
    rearranging terms ¦ because $P$ is stochastic ¦ using (3) and (4) ¦ $P$ is stochastic ¦ $\gamma < 1$
    for all $s$"""
)
CONDITIONS = _choices(
    r"""if $a > 0$ ¦ for $a \ge 1$ ¦ $a$ nonnegative ¦ $A$ invertible ¦ $A$ is symmetric ¦ in some state ¦ for small $a$
    when $v \ge 0$ ¦ with $a = 0$ ¦ on $[0, 1]$ ¦ by Jensen, provided $a > 0$ ¦ by Lemma 1, and $a^2 \le -1$ ¦ $a < 0$
    for all $\gamma$ ¦ for all $\gamma \in [0, 2]$ ¦ up to a constant ¦ in expectation ¦ on-policy
    tabular case ¦ w.h.p.
    by Jensen for positive $v$ ¦ by Lemma 2, hence $v = 0$ ¦ assuming ergodicity ¦ only if $a = 1$ ¦ for some $s$"""
)
BETWEEN_CLAIMS = _choices(
    r""", \quad ¦ , \\ ¦ . \\ ¦ \\ ¦ \\[2pt] ¦ ; \qquad ¦ \quad \text{and} \quad ¦ \intertext{and} ¦ \\ \text{Hence }
    \\ \intertext{Similarly,} ¦ \shortintertext{and therefore} ¦ \nonumber \\ ¦ \\ \Rightarrow ¦ , ¦ \text{ so that }"""
)
SIGNS = _choices(
    r"""@ ¦ &@ ¦ \\ &@ ¦ \nonumber \\ & \quad @ ¦ @ \\ &@ ¦ \overset{(a)}{@} ¦ &\stackrel{\text{def}}{@} ¦ \mathrel{@}
    @ \{\text{by linearity}\} @ ¦ {}@{} ¦ \;@\; ¦ @& ¦ \underset{\eqref{e}}{@} ¦ \displaybreak[1] \\ @"""
)
SYNONYMS = {
    r"\le": r"\leq \leqslant ≤",
    r"\ge": r"\geq \geqslant ≥",
    r"\frac": r"\dfrac \tfrac",
    r"\top": r"\intercal",
    r"\gamma": r"γ {\gamma}",
    r"\left": r"\mleft \bigl \Biggl",
    r"\right": r"\mright \bigr \Biggr",
    r"\mathbf": r"\bm \boldsymbol",
}
WRAPPERS = _choices(r"\boxed{@} ¦ \smash[t]{@} ¦ \underbrace{@}_{\text{bias}} ¦ {\color{red} @} ¦ \mathclap{@} ¦ {@}")
# Each defines \mine as @, after or beside a definition that TeX would not use.
DEFINITIONS = _choices(
    r"""\newcommand{\mine}{@} ¦ \def\mine{0} \renewcommand*\mine{@} ¦ \def\mine{@} {\def\mine{0}}
    \newcommand\mine{@} \providecommand{\mine}{0} ¦ \iffalse \def\mine{0} \else \def\mine{@} \fi
    \ifthenelse{1=1}{\def\mine{@}}{\def\mine{0}} ¦ \def\other{@} \let\mine\other \def\other{0}
    \def\mine{0} \ifnum1=1 \def\mine{@}\fi ¦ \def\mine{0} \expandafter\def\csname mine\endcsname{@}"""
)
LOADERS = _choices(
    r"""\input{parts/@} ¦ \input parts/@.tex ¦ \include{parts/@} ¦ \import{parts/}{@} ¦ \subimport{parts}{@.tex}
    \InputIfFileExists{parts/@}{}{} ¦ \IfFileExists{parts/@.tex}{\input{parts/@}}{} ¦ \loadmine{parts/@}"""
)
ENVIRONMENTS = [
    *((rf"\begin{{{name}}}", rf"\end{{{name}}}") for name in ("align", "align*", "gather", "multline", "eqnarray")),
    (r"\[\begin{aligned}", r"\end{aligned}\]"),
    (r"\begin{equation}\label{e}\begin{split}", r"\end{split}\end{equation}"),
    ("$$", r"\eqno(3-1)$$"),
]


@dataclass(frozen=True)
class Trial:
    """`relations` is None if the document holds a condition, and so no step that may be checked."""

    files: dict[str, str]
    relations: list[Relation] | None


def trials(seed: int) -> Iterator[Trial]:
    """Without end."""
    rng, printed = Random(seed), _printed_claims(seed)
    while True:
        claims = list(islice(printed, rng.randint(1, 3)))
        is_conditional = rng.random() < 1 / 3
        rows = [_row(rng, text) for text, _ in claims]
        if is_conditional:
            rows[rng.randrange(len(rows))] += _aside(rng, rng.choice(CONDITIONS))
        formula = rows[0] + "".join(f" {_between(rng, row)} {row}" for row in rows[1:])
        yield Trial(_files(rng, formula), None if is_conditional else [relation for _, relation in claims])


def _printed_claims(seed: int) -> Iterator[tuple[str, Relation]]:
    """Laws and their mutants, each with the terms that its plainest form is read as."""
    for case in random_cases(seed):
        text = latex(case.step.relation)
        for claim in read_text(f"{DECLARATIONS}% etd: claim plain : {text}").claims:
            yield from ((text, step.relation) for step in claim.steps if len(text) < 200)


def _row(rng: Random, text: str) -> str:
    def sometimes(chance: float, choice: str) -> str:
        return choice if rng.random() < chance else ""

    def side(written: str) -> str:
        respelled = re.sub(r"\\[a-z]+", lambda name: rng.choice([name[0], *SYNONYMS.get(name[0], "").split()]), written)
        spaced = re.sub(r"(?<=\S) (?=[-+] )", lambda _: f" {sometimes(0.3, rng.choice(THIN))} ", respelled)
        return (sometimes(0.15, rng.choice(WRAPPERS)) or "@").replace("@", spaced)

    sign = next(
        found for found in re.finditer(r" (=|<|>|\\[lgn]e) ", text) if _is_outside_braces(text[: found.start()])
    )
    middle = rng.choice(SIGNS).replace("@", rng.choice([sign[1], *SYNONYMS.get(sign[1], "").split()]) + " ")
    opening = sometimes(0.1, rng.choice([rf"{rng.choice(LABELS)} {rng.choice(WIDE)}", r"\MoveEqLeft", r"\forall s:"]))
    closing = sometimes(0.2, f"{rng.choice(WIDE)} {rng.choice(LABELS)}") or sometimes(
        0.4, _aside(rng, rng.choice(REASONS))
    )
    return f"{opening} {side(text[: sign.start()])} {middle} {side(text[sign.end() :])} {closing}"


def _between(rng: Random, row: str) -> str:
    """Without punctuation, a row that starts with a minus goes on from the one above, to a person too."""
    return r", \\" if re.match(r"[^|(]{0,30}-", row) else rng.choice([*BETWEEN_CLAIMS, rng.choice(WIDE)])


def _is_outside_braces(text: str) -> bool:
    return text.count("{") == text.count("}")


def _aside(rng: Random, words: str) -> str:
    as_mathematics = re.sub(r"\$(.*?)\$", r"} \1 \\text{", rf"\text{{{words}}}").replace(r"\text{}", "")
    forms = [
        rf"\text{{({words})}}",
        rf"\text{{{words}}}",
        f"({as_mathematics})",
        as_mathematics,
        rf"\mbox{{[{words}]}}",
    ]
    return rng.choice([*(f" {rng.choice(WIDE)} {form} " for form in forms), rf" \tag{{{words}}} "])


def _files(rng: Random, formula: str) -> dict[str, str]:
    """The claim, with one of its names behind a macro, and with the macro or the claim in a file of its own."""
    name = rng.choice([r"\gamma", r"\theta", r"\Phi", r"\le", r"\ge"])
    opening, closing = rng.choice(ENVIRONMENTS)
    formula = re.sub(re.escape(name) + "(?![a-z])", r"\\mine ", formula)
    parts = {
        "macros": rng.choice(DEFINITIONS).replace("@", name),
        "claim": f"% etd: check\n{opening} {formula} {closing}",
    }
    moved = [part for part in parts if rng.random() < 0.3]
    main = [rng.choice(LOADERS).replace("@", part) if part in moved else text for part, text in parts.items()]
    return {"main.tex": DECLARATIONS + "\n".join(main) + "\n"} | {f"parts/{part}.tex": parts[part] for part in moved}


def outcome(trial: Trial, folder: Path) -> str:
    """Where only a part is refused, the steps that are left must be among the right ones."""
    for name, text in trial.files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    document = read_file(folder / "main.tex")
    found = [step.relation for claim in document.claims for step in claim.steps]
    if document.errors:
        return "refused" if all(relation in (trial.relations or ()) for relation in found) else "misread"
    return "same" if found == trial.relations else "misread"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    counts: Counter[tuple[str, str]] = Counter()
    with TemporaryDirectory() as folder:
        for trial in islice(trials(options.seed), options.documents):
            result = outcome(trial, Path(folder))
            counts["with a condition" if trial.relations is None else "layout only", result] += 1
            if result == "misread":
                print("misread:", *(text.removeprefix(DECLARATIONS) for text in trial.files.values()), sep="\n")
    for (group, result), count in sorted(counts.items()):
        print(f"{group}, {result}: {count}")
    return int(any(result == "misread" for _, result in counts))


if __name__ == "__main__":
    sys.exit(main())
