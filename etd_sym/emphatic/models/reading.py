"""Model files, in TOML or JSON, and the built-in ones among them."""

import difflib
import json
import os
import re
import tomllib
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

from etd_sym.emphatic.models.description import Description, describe_model
from etd_sym.emphatic.models.expressions import canonical_name, names_in, shown_name
from etd_sym.emphatic.models.tables import AXES
from etd_sym.errors import InputError

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).with_name("builtin").glob("*.toml"))}
MAX_FILE_BYTES = 50_000_000

_KEYS = (*AXES, "states", "terminal", "parameters")
_SPELLINGS = {key.lower(): key for key in _KEYS} | {"lambda": "lam", "behaviour": "behavior"}


def read_model_file(source: str | os.PathLike[str]) -> Description:
    given = _by_key(_parse(_locate(source)))
    parameters = given.pop("parameters", {})
    return _with_parameters(describe_model(given), parameters)


def _locate(source: str | os.PathLike[str]) -> Path:
    if isinstance(source, str) and source.strip().lower() in BUILT_IN:
        return BUILT_IN[source.strip().lower()]
    path = Path(source)
    if not os.path.isfile(path):
        cause = "it is not a file" if os.path.exists(path) else "there is no such file"
        raise InputError(f"{cause}, and the built-in models are {', '.join(BUILT_IN)}")
    return path


def _parse(path: Path) -> Any:
    form = path.suffix.upper().lstrip(".")
    if form not in ("TOML", "JSON"):
        raise InputError("the name of a model file must end in .toml or .json")
    text = _read_text(path)
    try:
        if form == "TOML":
            return tomllib.loads(text, parse_float=Decimal)
        return json.loads(text, parse_float=Decimal, parse_constant=Decimal, object_pairs_hook=_without_repeats)
    except (tomllib.TOMLDecodeError, json.JSONDecodeError) as error:
        raise InputError(f"not valid {form}: {error}{_syntax_advice(text)}") from None
    except InputError:
        raise
    except (ValueError, ArithmeticError):
        raise InputError("a number in it is too long") from None
    except RecursionError:
        raise InputError("its lists are nested too deeply") from None


def _syntax_advice(text: str) -> str:
    bare = re.sub(r'"[^"\n]*"|#.*', "", text)
    if "\N{NO-BREAK SPACE}" in bare:
        return "; it holds a no-break space, which must be a plain one"
    if re.search(r"\w *[-+*/] *\w|[=:\[,] *[a-z]+ *[,\]\n]", bare):
        return '; a fraction or an expression needs quotes, as in "1/3"'
    return ""


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"it is over {MAX_FILE_BYTES // 10**6} MB; build so large a model from arrays, in Python")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text: save it as UTF-8") from None


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(f"{shown_name(key)} is given twice")
        table[key] = value
    return table


def _by_key(document: Any) -> dict[str, Any]:
    if not isinstance(document, dict):
        raise InputError('expected an object with keys such as "gamma"')
    return _without_repeats((_key(spelling), value) for spelling, value in document.items())


def _key(spelling: str) -> str:
    plain = canonical_name(spelling.lower())
    if plain in _SPELLINGS:
        return _SPELLINGS[plain]
    for close in difflib.get_close_matches(plain, _SPELLINGS, n=1):
        raise InputError(f'unknown key "{spelling}": did you mean "{shown_name(_SPELLINGS[close])}"?')
    raise InputError(f'unknown key "{spelling}": the keys are {", ".join(map(shown_name, _KEYS))}')


def _with_parameters(description: Description, parameters: Any) -> Description:
    if not isinstance(parameters, dict):
        raise InputError("parameters: expected names with their values, as in parameters = { p = 0.7 }")
    if not parameters:
        return description
    # Entries may use a name that is also a key, such as start.
    symbols = {each.name for each in description.names()} - description.values.keys()
    for name, value in parameters.items():
        if canonical_name(name) in _KEYS and (canonical_name(name) not in symbols or isinstance(value, list)):
            raise InputError(f"parameters: {name} is a key of the model, and belongs above [parameters]")
    try:
        changed = description.with_values(parameters)
    except InputError as error:
        raise InputError(f"parameters: {error}") from None
    for name in parameters:
        value = changed.values.get(canonical_name(name))
        if value is None or any(names_in(value)):
            raise InputError(f"parameters: {name} must be a number")
    return changed
