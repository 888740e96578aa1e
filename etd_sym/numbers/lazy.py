"""numpy, loaded when it is first used, since cached evidence is checked in exact arithmetic alone."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["np"]


class _LazyNumpy:
    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(import_module("numpy"), name))
        return found


if TYPE_CHECKING:
    import numpy as np
else:
    np = _LazyNumpy()
