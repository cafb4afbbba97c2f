"""The secret in a viewer's address, which keeps the machine's other users out."""

import hmac
import os
import secrets
from contextlib import suppress
from pathlib import Path

_KEY_BYTES = 32


def secret_for(port: int) -> str:
    """The same whenever this user takes this port, so that an open page finds the next viewer there.

    Without a home folder to keep a key in, it is a new one each time.
    """
    key = b""
    with suppress(OSError, RuntimeError):
        key = _own_key(Path.home() / ".quaysim" / "viewer-key")
    return hmac.digest(key, str(port).encode(), "sha256")[:16].hex() if len(key) == _KEY_BYTES else new_secret()


def new_secret() -> str:
    return secrets.token_hex(16)


def _own_key(file: Path) -> bytes:
    file.parent.mkdir(mode=0o700, exist_ok=True)
    with suppress(FileExistsError), open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as new:
        new.write(secrets.token_bytes(_KEY_BYTES))
    return file.read_bytes()
