"""A property that is worked out once. That of `functools` takes a lock before Python 3.12, and thrice as long."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class once(Generic[Value]):
    def __init__(self, work_out: Callable[[Any], Value]):
        self._work_out, self._name = work_out, work_out.__name__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._name] = self._work_out(instance)
        return value
