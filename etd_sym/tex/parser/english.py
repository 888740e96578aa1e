"""The English that a remark may be made of.

Nouns and adjectives have no end, but the words that hang a condition or a second claim on a sentence are few. So each
of those has a role here or is barred, and other words pass only inside a phrase that is plainly a reason.
"""

from enum import Enum, auto

from etd_sym.tex.parser.vocabulary import words


class Role(Enum):
    """What the words after a linking phrase are."""

    NONE = auto()  # they follow punctuation, or open the remark
    CAUSE = auto()  # a statement that is given as the reason
    MEANS = auto()  # a result that is used
    ACTION = auto()  # what was done to the formula
    AND = auto()
    CONSEQUENCE = auto()
    EVERY = auto()
    CONDITION = auto()
    ASIDE = auto()  # a reminder
    PLACE = auto()  # the part of the formula or of the text that a reason is about


def _phrases(text: str) -> list[tuple[str, ...]]:
    return [tuple(phrase.split()) for phrase in text.split(",")]


_LINKS = {
    Role.CAUSE: (
        "since, because, as, recalling that, noting that, noticing that, observing that,"
        "using that, use that, used that, uses that, the fact that"
    ),
    Role.MEANS: (
        "by, using, use, used, uses, from, via, see, cf, due to, because of, thanks to, owing to, according to, per,"
        "combining this with, combined with, in view of, in light of, recall, recalling, apply, applying, applied,"
        " invoking, follows from, follows by,"
        "is due to, is by, holds by, as in"
    ),
    Role.AND: "and, but, also, as well as, together with, similarly, likewise, moreover, furthermore, now, next, again,"
    "finally, on the other hand, in addition, we, note that, recall that, observe that, after, upon, continuing,"
    "putting everything together, same as above, at most, at least, as before, as above, as required, as desired,"
    " as claimed, qed, q.e.d",
    Role.CONSEQUENCE: (
        "so, so that, hence, thus, therefore, consequently, whence, then, i.e, that is, equivalently, or equivalently,"
        "as a result, as a consequence, simplifies to, reduces to, can be written as, can be rewritten as,"
        "in other words, in particular, which, this, implies, implies that, implying, means, means that, gives, giving,"
        "yields, yielding, leads to, shows, shows that, becomes, equals, we get, we obtain, we have, we have that,"
        "we find, we see that, we conclude, we conclude that, we arrive at, one gets, one obtains, it follows that,"
        "it holds that, follows, which is"
    ),
    Role.EVERY: "for all, for every, for each, for any, for arbitrary, holds for all,"
    "in every, in each, in all, at every, at each, at all",
    Role.CONDITION: "if, when, whenever, for, provided, provided that, given, given that, assuming, assuming that,"
    "assume, assume that, suppose, suppose that, as long as, so long as, as soon as",
    Role.ASIDE: "where, with",
    Role.PLACE: "in, on, under, over, into, inside, within, across, w.r.t, with respect to",
}
LINKS = {phrase: role for role, phrases in _LINKS.items() for phrase in _phrases(phrases)}
LONGEST_LINK = max(map(len, LINKS))

# These turn a consequence into an implication, whose first half the author may not be claiming.
IMPLYING = words("then implies implying means gives yields leads")

BARRED = words(
    "iff unless only except otherwise else or nor not no never neither none cannot isn't doesn't don't without such s.t"
    " subject at near around outside off beyond until once while whereas before up though although"
    " case cases regime setting certain exist exists almost a.s a.e w.p w.h.p whp w.l.o.g"
    " wlog strict psd pd spd small large enough close tends goes grows approaches may might can could would should"
    " must let letting choose choosing supposing providing conditioned conditional conditionally restricted excluding"
    " ignoring neglecting approx false wrong fail fails impossible absurd contradiction contradicts"
    " contradicting plus minus times modulo mod const resp vice infinity hold holds"
)
# These are harmless inside the sentence that "since" opens.
FREE_IN_A_CAUSE = words("not no doesn't isn't only hold holds exist exists")
SIGNS = words("positive nonnegative negative nonzero invertible symmetric")
# What a value may or may not have, each with its adjective. To name one may be to ask for it.
PROPERTIES = dict(
    pair.split(":")
    for pair in words(
        "positivity:positive nonnegativity:nonnegative non-negativity:nonnegative negativity:negative"
        " invertibility:invertible nonsingularity:invertible non-singularity:invertible stochasticity:stochastic"
        " ergodicity:ergodic irreducibility:irreducible aperiodicity:aperiodic reversibility:reversible"
        " realizability:realizable realisability:realizable orthonormality:orthonormal"
    )
)
# These also name ways of arguing, as in "by symmetry", so they count only where they are said of a symbol.
PROPERTIES_OF_A_SYMBOL = {
    "symmetry": "symmetric",
    "stationarity": "stationary",
    "orthogonality": "orthogonal",
    "uniformity": "uniform",
    "diagonality": "diagonal",
    "normality": "normal",
    "idempotence": "idempotent",
}
# The cases of a problem, which restrict a formula that they stand beside.
SETTINGS = words(
    "undiscounted discounted on-policy off-policy tabular episodic deterministic stochastic ergodic irreducible"
    " aperiodic reversible realizable realisable orthonormal nonsingular non-negative diagonal uniform scalar"
)
# On a relation sign, with no brackets round them, these say in what sense it holds.
OTHER_SENSES = words(
    r"c d D p P E \mathbbE \mathcalD \mathcalL \mathbbP ! \times \infty \lim law dist sign sgn set ae st"
)
# Any other word in -ly may hedge, as "approximately" and "eventually" do.
HARMLESS_ADVERBS = words("strictly directly simply clearly trivially repeatedly recursively immediately")
FILLERS = words(
    "the a an our its of to above below previous twice both clearly trivially simply directly"
    " componentwise component-wise entrywise entry-wise elementwise element-wise pointwise point-wise coordinatewise"
)
INDEFINITE = words("a an")
VERBS = words("is are has have was were be")

# A remark with no opening word is a reason if one of these heads it, as in "triangle inequality" or "change of basis".
SOURCES = words(
    "lemma lem theorem thm corollary cor proposition prop definition def defn assumption asm hypothesis claim fact"
    " remark equation eq eqn inequality ineq section sec appendix chapter exercise step line part al ih"
)
REASONS = words(
    "identity property rule law principle formula argument trick construction induction algebra expansion substitution"
    " rearrangement cancellation simplification change symmetry independence orthogonality invariance contraction"
    " nonexpansion non-expansion nonexpansiveness non-expansiveness idempotence normalisation normalization"
    " triangle tower balance greediness smoothness sampling trivial cs c-s am-gm"
    " congruence"
)
PEOPLE = words(
    "jensen cauchy schwarz schwartz holder hölder young minkowski pythagoras neumann bellman markov chebyshev fubini"
    " tonelli bayes banach gershgorin perron frobenius woodbury morrison bernoulli abel lipschitz"
    " rayleigh ritz weyl courant fischer schur sherman lyapunov sylvester loewner löwner gelfand"
)
# These may also name a quantity, so they are dropped only where no quantity could stand.
TITLES = words(
    "bound series sum operator update recursion iteration evaluation improvement decomposition objective error residual"
    " point projection form notation mapping backup gradient difference quotient complement"
)
PARTS = words(
    "side sides left right hand left-hand right-hand lhs rhs term terms sum sums form matrix vector equality cross"
    " middle inner outer rewards constants first second third last norm max notation"
)
MEMBERS = words("state states row rows column columns entry entries component components coordinate coordinates")
MEMBERS |= words("action actions pair pairs state-action")
# What may be taken of both sides. Anything else that is taken, as in "taking x positive", is a condition.
TAKEN = words("norm norms expectation expectations maximum max minimum min supremum square root roots transpose")
TAKEN |= words("transposes absolute value values inverse inverses")
# A remark on how a calculation went, as in "the cross terms cancel", has one of these and otherwise only PARTS.
OUTCOMES = words("cancel cancels vanish vanishes telescope telescopes remain remains survive survives left collapses")
# "Rows are distributions" and "the weights sum to one" repeat a declaration, if there is such a one.
SUMMING_TO_ONE = words("row rows weights probabilities sum sums add adds up one distribution distributions")
# What is said of something that is defined or constrained, to recall why a step holds, as in "T is monotone".
TRAITS = words(
    "contraction contractive nonexpansion non-expansion nonexpansive non-expansive projection orthogonal idempotent"
    " monotone monotonic linear affine convex concave stationary fixed point distribution"
)
ACTIONS = words(
    "rearrang expand simplify substitut plugg plug add subtract multiply divid factor factoriz factoris cancel cancell"
    " collect group regroup combin complet summ swap swapp exchang interchang telescop unroll iterat rewrit writ"
    " distribut drop dropp bound squar transpos tak reindex re-index pull splitt split solv insert mov chang"
    " marginaliz marginalis left-multiply right-multiply"
)


def action_in(word: str) -> str | None:
    """The stem of "expand", "expanding" or "expanded"."""
    stems = (word.removesuffix(ending) for ending in ("", "e", "ing", "ed", "es", "s"))
    return next((stem for stem in stems if stem in ACTIONS), None)


def is_barred(word: str) -> bool:
    hedges = word.endswith("ly") and word not in HARMLESS_ADVERBS and not action_in(word) and word != "apply"
    return word in BARRED or hedges


def is_an_adjective(word: str) -> bool:
    """By its ending, so it may be wrong."""
    return word.endswith(("ed", "ic", "ible", "able", "ular", "ous", "less", "ary", "finite", "-free", "-state"))


def is_a_person(word: str) -> bool:
    return word.rpartition("-")[2] in PEOPLE or word.endswith("'s")


def names_a_reason(word: str) -> bool:
    """Properties such as linearity end in -ity."""
    forms = {word, word.removesuffix("s"), word.replace("ies", "y"), word.rpartition("-")[2]}
    return bool(forms & (SOURCES | REASONS)) or is_a_person(word) or (word.endswith("ity") and word != "probability")


def is_known(word: str) -> bool:
    """Whether a lone upright word is English, and not a name such as Var or gap."""
    is_a_gerund = word.endswith("ing") and action_in(word) is not None
    return (word,) in LINKS or word in BARRED or names_a_reason(word) or is_a_gerund or word.endswith("wise")
