"""Colour and progress on a terminal, and neither in a pipe."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.text import Text


def show(text: Text) -> None:
    if sys.stdout.isatty():
        from rich.console import Console

        Console().print(text, soft_wrap=True)
    else:
        print(text.plain)


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None] | None]:
    """Yields a function of the work done and the work in all, or None where standard error is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (description, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)
