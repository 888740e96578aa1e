"""Directives for the settings that the tests of sampling and refuting share."""

MDP = "use mdp"
UNIT_REWARDS = MDP + r"; assume 0 \le r(s, a) \le 1"
GREEDY = MDP + r"; let g : deterministic policy; assume g(s) \in \arg\max_a \{ r(s, a) + \gamma (P v)(s, a) \}"
BY_HAND = (
    r"let s, s' : state; let a, a' : action; let P(s' \mid s, a) : distribution over s'; let r(s, a) : real"
    r"; let \gamma : real; assume 0 \le \gamma < 1"
)
TWO_EQUATIONS = BY_HAND + (
    r"; let R : real; assume |r(s, a)| \le R; let V : vector; let Q(s, a) : real; assume V(s) = \max_a Q(s, a)"
    r"; assume Q(s, a) = r(s, a) + \gamma \sum_{s'} P(s' \mid s, a) V(s')"
)

OPERATOR = r"let \gamma : real; assume 0 \le \gamma < 1; let x, u, v : vector; let c : real; let T(x) : vector for x"
MONOTONE = OPERATOR + r"; assume u \le v \implies T u \le T v for all u, v"
SHIFTING = MONOTONE + r"; assume T(v + c \mathbf{1}) = T v + \gamma c \mathbf{1} for all v, c"
SMOOTH = (
    r"let x, y, z : vector(k); let f(x) : real for x; let g(x) : vector(k) for x; let L, m : positive real"
    r"; assume f(y) \ge f(x) + g(x)^\top (y - x) + \frac{m}{2} \|y - x\|^2 for all x, y"
    r"; assume f(y) \le f(x) + g(x)^\top (y - x) + \frac{L}{2} \|y - x\|^2 for all x, y"
)


def contraction(norm):
    return OPERATOR + (
        rf"; let d : positive distribution; assume \|T u - T v\|_{norm} \le \gamma \|u - v\|_{norm} for all u, v"
    )


def best_fit(norm):
    return (
        r"let \Phi : matrix(S, k); let v : vector; let w, w^* : vector(k)"
        rf"; assume \|\Phi w^* - v\|_{norm} \le \|\Phi w - v\|_{norm} for all w"
    )
