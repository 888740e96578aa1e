"""What the commands and functions that take a model share."""

import os
from collections.abc import Mapping
from typing import Any

from etd_sym.arguments import require_type
from etd_sym.emphatic.models.model import Model
from etd_sym.errors import InputError

ModelSource = Model | str | os.PathLike[str]


def as_model(source: ModelSource, values: Mapping[str, Any] | None = None) -> Model:
    """From a model, a path or a built-in name, with `values` set as by `Model.with_values`."""
    require_type("values", values, Mapping | None, 'a dictionary, such as {"gamma": 0.9}')
    for name in values or ():
        require_type("each name in values", name, str, "a string")
    if isinstance(source, Model):
        return source.with_values(**values) if values else source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a Model, a path or a built-in name, found a value of type {type(source).__name__}")
    return Model.load(source, **(values or {}))
