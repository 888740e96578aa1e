"""The part of `verify` that belongs to no step: sympy's closed forms against the numpy implementation."""

from etd_sym.checking.keys import program_key
from etd_sym.checking.results import Comparison
from etd_sym.checking.store import Store


def closed_forms_against_numpy(use_cache: bool) -> Comparison:
    """Only agreement is remembered. That spares a second run the import of sympy."""
    key = program_key("closed forms")
    if use_cache and isinstance(detail := Store().get(key), str):
        return Comparison(True, detail)
    from etd_sym.emphatic.agreement import compare

    found = Comparison(*compare())
    if use_cache and found.agree:
        Store().put(key, found.detail)
    return found
