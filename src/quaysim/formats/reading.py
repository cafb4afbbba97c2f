"""Opens users' files."""

from pathlib import Path

from quaysim.kernel.checks import check_kind
from quaysim.kernel.errors import InputError


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open {path.absolute()}: {error.strerror}.") from None


def decode(path: Path, content: bytes, encoding: str) -> str:
    check_kind("encoding", encoding, str, "a name such as 'utf-8'")
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{path} cannot be read as {encoding} text ({error}). Name its encoding, "
            "such as encoding='cp1252' or encoding='utf-16', or save it as UTF-8."
        ) from None
