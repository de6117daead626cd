"""A method's parameters: typed, with presets, and set from text or from Python values."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from graphrec.errors import OptionError
from graphrec.times import parse_duration

Share = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=0, le=1e9)]
Count = Annotated[int, Meta(ge=0, le=10**9)]
Size = Annotated[int, Meta(ge=1, le=10**9)]


class Duration(int):
    """Microseconds, written `90s`, `15m`, `3h` or `7d`."""


class DurationsByUser(dict[str, int]):
    """Written `ana:6h,ben:2d`."""


class Params(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    threshold: float = 0.0
    """Only scores above it are listed."""


P = TypeVar("P", bound=Params)


def parse_params(method: str, params: type[P], values: Mapping[str, object]) -> P:
    names = params.__struct_fields__
    if unknown := [name for name in values if name not in names]:
        raise OptionError(f"{method} has no parameter {unknown[0]!r}. It has {', '.join(names)}.")
    typed = {name: _typed(value) for name, value in values.items()}
    try:
        return msgspec.convert(typed, params, strict=False, dec_hook=_custom)
    except msgspec.ValidationError as error:
        problem, _, name = str(error).partition(" - at `$.")
        name = name.rstrip("`")
        if name not in values:
            raise OptionError(f"bad parameters for {method}: {problem}") from error
        kind = next(field.type for field in msgspec.inspect.type_info(params).fields if field.name == name)  # type: ignore[attr-defined]
        problem = f"choose from {', '.join(kind.values)}" if hasattr(kind, "values") else problem
        raise OptionError(f"{name} cannot be {values[name]!r}: {problem}") from error


def _typed(value: object) -> object:
    if isinstance(value, str):
        return None if value.casefold() == "none" else value
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _custom(kind: type, value: Any) -> object:
    if kind is DurationsByUser:
        pairs = (
            value.items()
            if isinstance(value, Mapping)
            else (pair.rpartition(":")[::2] for pair in str(value).split(","))
        )
        return DurationsByUser({str(user).strip(): _custom(Duration, length) for user, length in pairs})  # type: ignore[misc]
    if (duration := parse_duration(value)) <= 0:
        raise ValueError("it must be longer than 0")
    return Duration(duration)
