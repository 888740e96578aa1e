"""An explanation as text and as LaTeX."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from etd_sym.explaining.explanation import Explanation, PrintedLine, StepExplanation
from etd_sym.report.controls import spelled_out
from etd_sym.report.escaping import escape_text, is_spelled_out, safe_formula
from etd_sym.report.unicode import plain_formula
from etd_sym.tex.document import chapter_claims, matrix_claims, standard_claims

_UNSEEN = re.compile(r"[\s{}]")
_COMMAND = re.compile(r"\\[A-Za-z]+")
_WIDEST_ROW = 75  # in printed characters

_DOCUMENT = r"""\documentclass{article}
\usepackage{amsmath, amssymb}
\setlength{\parindent}{0pt}
\addtolength{\textwidth}{4cm}
\addtolength{\oddsidemargin}{-2cm}
\begin{document}
%s
\end{document}
"""

Show = Callable[[str], str]
Blocks = tuple[tuple[str, ...], ...]


def _mixed(words: str, text: Show, mathematics: Show) -> str:
    return "".join((mathematics if position % 2 else text)(part) for position, part in enumerate(words.split("$")))


def explanation_text(explanation: Explanation) -> str:
    def plain(words: str) -> str:
        return _mixed(words, str, plain_formula)

    blocks = []
    for step in explanation._steps:
        rows = [f"{step.id}: {plain_formula(step.statement)}"]
        for number, line in enumerate(step.lines, 1):
            for depth, words, formula in line.place.remarks:
                rows.append(f"{'  ' * (1 + depth)}{plain(words)} {plain_formula(formula)}".rstrip())
            start = f"{'  ' * (1 + line.place.depth)}{number}. {'' if line.left else '    '}"
            rows.append(f"{start}{plain_formula(line.formula)}    by {plain(line.reason)}")
        rows.append("  " + plain(step.closing))
        blocks.append("\n".join(map(spelled_out, rows)))
    return "\n\n".join(blocks)


def explanation_latex(explanation: Explanation, standalone: bool) -> str:
    known = set(re.findall(r"(?m)^claim (\S+) :", "\n".join(explanation._directives)))
    body = "\n\n".join("\n".join(_paragraph(step, known if standalone else None)) for step in explanation._steps)
    if not standalone:
        return body
    directives = explanation._directives
    shown = " ".join(line.formula for step in explanation._steps for line in step.lines)
    ends = ["% etd: end"] * (directives.count("begin") - directives.count("end"))
    return _DOCUMENT % "\n".join([*(f"% etd: {_as_shown(each, shown)}" for each in directives), body, *ends])


def _paragraph(step: StepExplanation, known: set[str] | None) -> Iterator[str]:
    """With the IDs that are `known` in a proof file, each line has its directives."""
    yield rf"\paragraph{{{escape_text(step.id)}}}"
    yield f"The step is ${_safe(step.statement)}$."
    before: dict[str, Blocks] = {}
    blocks: Blocks = ()
    for number, line in enumerate(step.lines, 1):
        if known is not None:
            yield from (f"% etd: {_as_shown(each, line.formula + each)}" for each in _moving(blocks, line.place.blocks))
            blocks = line.place.blocks
            before = {name: own for name, own in before.items() if own == blocks[: len(own)]}
        for _, words, formula in line.place.remarks:
            yield f"\n{_latex_words(words)}"
            yield from [rf"\[ {_safe(formula)} \]"] * bool(formula)
        yield from [""] * (
            number > 1 and not line.place.remarks and line.place.depth < step.lines[number - 2].place.depth
        )
        yield f"By {_latex_words(line.reason)},"
        if known is not None:
            name = f"line-{step.id.replace('.', '-')}-{number}"
            yield f"% etd: check {name}"
            yield from (
                f"% etd: by {_as_shown(hint, line.formula + hint)}" for hint in line.hints if _can_cite(hint, known)
            )
            yield from [f"% etd: by {', '.join(before)}"] if before and _rests_on_the_above(line) else []
            before[name] = blocks
        yield _display(line, number)
    yield _latex_words(step.closing)


def _moving(old: Blocks, new: Blocks) -> Iterator[str]:
    """The directives that lead out of some blocks and into others."""
    shared = next(length for length in range(len(old), -1, -1) if old[:length] == new[:length])
    yield from ["end"] * (len(old) - shared)
    yield from (directive for block in new[shared:] for directive in ("begin", *block))


def _can_cite(hint: str, known: set[str]) -> bool:
    name = hint.split()[0]
    shipped = (standard_claims, partial(chapter_claims, "mdp"), matrix_claims)
    return name in known or any(claim.id == name for claims in shipped for claim in claims())


def _rests_on_the_above(line: PrintedLine) -> bool:
    return line.sign != "=" and not line.hints


def _latex_words(words: str) -> str:
    return _mixed(words, escape_text, lambda each: f"${_safe(each)}$")


def _safe(formula: str) -> str:
    """As it was printed, unless a name in it holds a command that TeX could run."""
    rewritten = safe_formula(formula)
    return formula if _UNSEEN.sub("", rewritten) == _UNSEEN.sub("", formula) else rewritten


def _as_shown(directive: str, shown: str) -> str:
    """Its names are spelled as they are in the displays, where a command that TeX could run is taken out."""
    spelled = {command: safe_formula(command) for command in _COMMAND.findall(shown) if is_spelled_out(command)}
    return _COMMAND.sub(lambda command: spelled.get(command[0], command[0]), directive)


def _display(line: PrintedLine, number: int) -> str:
    """A long line is broken before its sign, and before a plus or a minus."""
    left, right = (_summands(_safe(side)) for side in (line.left, f"{line.sign} {line.right}"))
    if len(plain_formula(line.formula)) <= _WIDEST_ROW:
        return rf"\[ {' '.join([*left, *right]).strip()} \tag{{{number}}} \]"
    rows = []
    for side in filter(any, (left, right)):
        rows.append(side[0])
        for piece in side[1:]:
            if len(plain_formula(rows[-1] + piece)) > _WIDEST_ROW:
                rows.append(piece)
            else:
                rows[-1] += f" {piece}"
    if len(rows) == 1:
        return rf"\[ {rows[0]} \tag{{{number}}} \]"
    return "\n".join([r"\begin{multline*}", " \\\\\n".join(rows) + rf" \tag{{{number}}}", r"\end{multline*}"])


def _summands(formula: str) -> list[str]:
    pieces = [""]
    for word in formula.split():
        text = pieces[-1]
        is_open = sum(map(text.count, "([{")) > sum(map(text.count, ")]}")) or text.count(r"\|") % 2
        is_open = is_open or text.count(r"\left") > text.count(r"\right") or text.count(r"\begin") > text.count(r"\end")
        if word in ("+", "-") and not is_open and len(text.split()) > 1:
            pieces.append("")
        pieces[-1] = f"{pieces[-1]} {word}".strip()
    return pieces
