"""Whether the engine is compiled, and the notice that says when it is not."""

import warnings

from quaysim.kernel.engine import calendar

compiled = not str(calendar.__file__).endswith(".py")
"""Whether the engine in use is the compiled one."""

UNCOMPILED = "quaysim is running uncompiled"
"""How the notice begins."""

_has_warned = False


def warn_if_uncompiled() -> None:
    """Once in each process."""
    global _has_warned
    if not compiled and not _has_warned:
        _has_warned = True
        warnings.warn(
            f"{UNCOMPILED}: the results are the same, but take much longer. To compile it, install it again with a C"
            " compiler at hand, and not as an editable install.",
            stacklevel=4,
        )
