"""Offers the kernel a true step's certificate, intact and damaged, for a false step."""

import json
from collections.abc import Iterator
from random import Random
from typing import Any

from etd_sym.kernel.atoms import KEEPS, keeps
from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.replay import Replayer
from etd_sym.kernel.rules import LOGIC, MATHEMATICS
from etd_sym.terms import Step

Certificate = dict[str, Any]
JUNK: tuple[Any, ...] = (
    0,
    1,
    -1,
    10**6,
    0.5,
    True,
    None,
    "",
    ">",
    "#S|0",
    "add",
    [],
    {},
    {"atom": 0},
    {"polynomial": []},
)
SIGNS = ("=", ">=", ">")
RULES_OF_EIGENVALUES = ("small_radius", "rayleigh", "radius", "eigenvalue", "matrix_root")


def accepts(replayer: Replayer, step: Step, certificate: Certificate) -> bool:
    try:
        replayer.replay(step, certificate)
    except Rejected:
        return False
    return True


def forgeries(certificate: Certificate, rng: Random, count: int) -> Iterator[Certificate]:
    """The certificate itself, and then a copy for each of so many kinds of damage, if it can take that."""
    yield certificate
    text = json.dumps(certificate)
    for damage in rng.sample(DAMAGES, count):
        copy = json.loads(text)
        damage(copy, rng)
        if json.dumps(copy) != text:
            yield copy


def _insert_junk(certificate: Certificate, rng: Random) -> None:
    holder = rng.choice([certificate["lines"], certificate["atoms"] or certificate["lines"]])
    place = rng.randrange(len(holder))
    while isinstance(holder[place], list) and holder[place] and rng.random() < 0.8:
        holder, place = holder[place], rng.randrange(len(holder[place]))
    holder[place] = rng.choice(JUNK)


def _change_rule(certificate: Certificate, rng: Random) -> None:
    rng.choice(certificate["lines"])[0] = rng.choice([*LOGIC, *MATHEMATICS])


def _change_premises(certificate: Certificate, rng: Random) -> None:
    place = rng.randrange(len(certificate["lines"]))
    if premises := certificate["lines"][place][1]:
        premises[rng.randrange(len(premises))] = rng.randrange(place)


def _change_hypothesis(certificate: Certificate, rng: Random) -> None:
    if assumed := _arguments_of("assume", certificate):
        arguments = rng.choice(assumed)
        arguments[0] = rng.choice([sign for sign in SIGNS if sign != arguments[0]])


def _change_coefficient(certificate: Certificate, rng: Random) -> None:
    arguments = [each for line in certificate["lines"] for each in line[2] if isinstance(each, dict)]
    if terms := [term for argument in arguments for term in argument.get("polynomial", ())]:
        rng.choice(terms)[0] *= rng.choice((-1, 0, 2))


def _change_schema(certificate: Certificate, rng: Random) -> None:
    """A law loses a premise or a variable, or concludes more."""
    if uses := _arguments_of("specialise", certificate):
        arguments = rng.choice(uses)
        if len(arguments) > 2 and rng.random() < 0.5:
            del arguments[rng.randrange(1, len(arguments) - 1)]
        elif arguments[0] and rng.random() < 0.5:
            del arguments[0][rng.randrange(len(arguments[0]))]
        else:
            arguments[-1][0] = rng.choice([sign for sign in SIGNS if sign != arguments[-1][0]])


def _change_induction(certificate: Certificate, rng: Random) -> None:
    """It loses a guard, or the base stands for the step, or the step for the base."""
    if uses := [line for line in certificate["lines"] if line[0] == "induction"]:
        _, premises, arguments, _ = rng.choice(uses)
        if len(arguments) > 2 and rng.random() < 0.5:
            del arguments[rng.randrange(1, len(arguments) - 1)]
        else:
            premises[:] = [rng.choice(premises)] * 2


def _change_sizes(certificate: Certificate, rng: Random) -> None:
    if uses := _arguments_of("instantiate", certificate):
        rng.choice(uses)[1].append(list(rng.choice([("S", "S×A"), ("A", "S"), ("S", "A"), ("A", "1")])))


def _change_operation(certificate: Certificate, rng: Random) -> None:
    """To another that acts along as many indices."""
    if atoms := [atom for atom in certificate["atoms"] if atom[0] != "symbol"]:
        atom = rng.choice(atoms)
        alike = [
            operation for operation in (*KEEPS, *(each[0] for each in atoms)) if keeps(operation) == keeps(atom[0])
        ]
        atom[0] = rng.choice(alike)


def _change_eigenvalue_rule(certificate: Certificate, rng: Random) -> None:
    """Its matrix is transposed, or it takes another conclusion, or its first premise stands for all."""
    if uses := [line for line in certificate["lines"] if line[0] in RULES_OF_EIGENVALUES]:
        _, premises, arguments, conclusion = line = rng.choice(uses)
        half = sum("index" in argument for argument in arguments) // 2
        if premises[1:] and rng.random() < 0.5:
            premises[1:] = premises[:1]
        elif rng.random() < 0.5:
            arguments[-2 * half :] = arguments[-half:] + arguments[-2 * half : -half]
        else:
            line[3] = (conclusion + rng.choice((1, 2))) % 3


def _arguments_of(rule: str, certificate: Certificate) -> list[Any]:
    return [arguments for name, _, arguments, _ in certificate["lines"] if name == rule]


DAMAGES = (
    *(_insert_junk, _change_rule, _change_premises, _change_hypothesis, _change_coefficient),
    *(_change_schema, _change_induction, _change_sizes, _change_operation, _change_eigenvalue_rule),
)
