"""Expectations over a run as a sum over all paths, in fractions. It shares no code with the reader."""

import random
from fractions import Fraction
from typing import NamedTuple

STATES, ACTIONS = range(3), range(2)


class Path(NamedTuple):
    """Its states and actions by their time, so that an earlier time is a KeyError."""

    S: dict
    A: dict


class World:
    """A small MDP, a chain, and some tables. Each row of transitions has a 0, which also keeps the paths few."""

    def __init__(self, seed):
        draw = random.Random(seed)

        def distribution(size, zeros=0):
            weights = draw.sample([0] * zeros + [draw.randint(1, 5) for _ in range(size - zeros)], size)
            return [Fraction(weight, sum(weights)) for weight in weights]

        def numbers(size):
            return [Fraction(each) for each in draw.sample([-3, -2, -1, 1, 2, 3], size)]

        self.P = [[distribution(3, zeros=1) for _ in ACTIONS] for _ in STATES]
        self.M = [distribution(3, zeros=1) for _ in STATES]
        self.pi, self.b = ([distribution(2) for _ in STATES] for _ in range(2))
        self.mu, self.v, self.u = distribution(3), numbers(3), numbers(3)
        self.r = [numbers(2) for _ in STATES]
        self.phi = [numbers(2) for _ in STATES]

    def mean(self, value, policy, start, last, state, action=None):
        """From the time `start` to `last`. The state is a member or a distribution. A chain has no policy."""

        def on(path, time, now):
            total = 0
            if policy is None:
                choices = [(None, 1)]
            else:
                choices = [(action, 1)] if time == start and action is not None else enumerate(policy[now])
            for taken, chance in choices:
                longer = Path({**path.S, time: now}, {**path.A, time: taken})
                if chance and time >= last:
                    total += chance * value(longer)
                elif chance:
                    row = self.M[now] if policy is None else self.P[now][taken]
                    total += chance * sum(p * on(longer, time + 1, following) for following, p in enumerate(row) if p)
            return total

        firsts = enumerate(state) if isinstance(state, list) else [(state, 1)]
        return sum(chance * on(Path({}, {}), start, first) for first, chance in firsts if chance)
