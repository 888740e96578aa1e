"""What can be done for a rerun while its files are still being read.

A certificate's lines follow from each other whatever the step says. So the kernel runs those that the files had last
time, and later holds the outcome against the steps as they were read.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

from etd_sym.checking.keys import program_key
from etd_sym.checking.store import Store
from etd_sym.files import Source
from etd_sym.kernel.replay import Replayer
from etd_sym.kernel.rules import Fact


class HeadStart(Replayer):
    def __init__(self, files: Iterable[Source], are_read: Callable[[], bool]):
        super().__init__()
        self.store = Store()
        self._run: dict[int, tuple[Any, list[Fact]]] = {}  # the certificate is kept, so that its `id` stays its own
        for file in files:
            names = self.store.get(_list_for(file))
            for name in names if isinstance(names, list) else ():
                if are_read():  # and so another core is free for the rest
                    return
                with suppress(Exception):  # a fault shows itself again if a step needs the entry
                    self._prepare(self.store.hold(str(name)))

    def facts(self, certificate: Any) -> list[Fact]:
        return self._run[id(certificate)][1] if id(certificate) in self._run else super().facts(certificate)

    def note(self, file: Source, names: Sequence[str]) -> None:
        """For the next run."""
        if self.store.get(_list_for(file)) != names:
            self.store.put(_list_for(file), names)

    def _prepare(self, entry: dict[str, Any]) -> None:
        if entry["values"]:
            import_module("etd_sym.checking.counterexamples")
        if certificate := entry["certificate"]:
            import_module("etd_sym.checking.evidence")
            self._run[id(certificate)] = certificate, super().facts(certificate)


def _list_for(file: Source) -> str:
    return program_key(f"the entries for {os.path.abspath(file)}")
