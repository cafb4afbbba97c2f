"""The libraries that are installed only on request, as extras."""

from importlib.util import find_spec

from quaysim.kernel.errors import InputError

EXTRA_MODULES = {
    "dask": "distributed",
    "gym": "gymnasium",
    "projections": "pyproj",
    "pyvrp": "pyvrp",
    "routing": "routingkit_cch",
}


def has_extra(extra: str) -> bool:
    return find_spec(EXTRA_MODULES[extra]) is not None


def how_to_install(extra: str) -> str:
    return f"""In quaysim's source folder, run: pip install ".[{extra}]\""""


def require_extra(extra: str, needed_by: str) -> None:
    if not has_extra(extra):
        raise InputError(f"{needed_by} needs the extra {extra!r}. {how_to_install(extra)}")
