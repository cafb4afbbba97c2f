"""The libraries that are installed only on request, as extras."""

from importlib.util import find_spec
from typing import NamedTuple

from quaysim.kernel.errors import InputError


class Extra(NamedTuple):
    module: str
    requirement: str
    """As in pyproject.toml. Unlike ".[extra]", it can be installed without quaysim's source at hand."""


EXTRAS = {
    "dask": Extra("distributed", "dask[distributed]>=2025"),
    "gym": Extra("gymnasium", "gymnasium>=1"),
    "projections": Extra("pyproj", "pyproj>=3.6"),
    "pyvrp": Extra("pyvrp", "pyvrp>=0.14,<0.15"),
    "routing": Extra("routingkit_cch", "routingkit-cch>=0.1.4,<0.2"),
}


def has_extra(extra: str) -> bool:
    return find_spec(EXTRAS[extra].module) is not None


def how_to_install(extra: str) -> str:
    return f'Install it with: pip install "{EXTRAS[extra].requirement}"'


def require_extra(extra: str, needed_by: str) -> None:
    if not has_extra(extra):
        raise InputError(f"{needed_by} needs the extra {extra!r}. {how_to_install(extra)}")
