"""Effort is counted, never timed, so that every run ends at the same place on every machine."""


class Undecided(Exception):
    """Something cannot be worked out. That says nothing of whether it has a value."""


class Budget:
    """True while some effort is left. The units are the owner's."""

    def __init__(self, units: float):
        self._spent = [0.0]
        self._limit = units

    def __bool__(self) -> bool:
        return self.left > 0

    @property
    def left(self) -> float:
        return self._limit - self._spent[0]

    def spend(self, units: float) -> None:
        """For a search, which looks at what is left between its tries."""
        self._spent[0] += units

    def charge(self, units: float, otherwise: str = "the budget ran out") -> None:
        """For a computation, which is of no use unless it ends. Raises `Undecided` if that overdraws the budget."""
        self._spent[0] += units
        if self._spent[0] > self._limit:
            raise Undecided(otherwise)

    def part(self, units: float) -> "Budget":
        """The next so many units. Part and whole keep one account, so spending from either counts for both."""
        part = Budget(self._spent[0] + min(units, self.left))
        part._spent = self._spent
        return part
