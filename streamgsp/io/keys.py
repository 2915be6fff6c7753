"""The folder of keys: a token for HTTP and WebSockets, and CURVE certificates for ZeroMQ."""

import os
import re
from pathlib import Path
from secrets import token_urlsafe

from zmq.auth import create_certificates, load_certificate
from zmq.utils import z85

from streamgsp.errors import InputError

AUTHORIZED = "authorized"
"""The subfolder with the public keys of the clients that may subscribe."""
_FILES = ("token", "server.key", "server.key_secret", "client.key_secret", "client.key", AUTHORIZED)


def make_keys(folder: Path) -> None:
    """Readable by their owner alone. Nothing is overwritten."""
    usual = os.umask(0o077)
    try:
        if any((folder / name).exists(follow_symlinks=False) for name in _FILES):
            raise InputError(f"{folder} already holds keys. Use them, or name another folder.")
        folder.mkdir(0o700, parents=True, exist_ok=True)
        (folder / AUTHORIZED).mkdir(0o700)  # of two commands at once, one fails here
        create_certificates(folder, "server")
        create_certificates(folder, "client")
        (folder / "client.key").move_into(folder / AUTHORIZED)
        (folder / "token").write_text(f"{token_urlsafe(32)}\n")
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Name another.") from None
    finally:
        os.umask(usual)


def read_token(folder: Path) -> str:
    path = folder / "token"
    try:
        token = path.read_text("utf-8-sig").strip()
    except OSError, ValueError:
        raise _unusable(path) from None
    if not re.fullmatch(r"[\w-]{32,256}", token, re.ASCII):  # what a subprotocol can carry
        raise _unusable(path)
    return token


def read_public_key(path: Path) -> bytes:
    return _read_key(path, 0)


def read_key_pair(path: Path) -> tuple[bytes, bytes]:
    """The public key and the secret one."""
    return _read_key(path, 0), _read_key(path, 1)


def _read_key(path: Path, which: int) -> bytes:
    try:
        if (key := load_certificate(path)[which]) and len(z85.decode(key)) == 32:
            return key
    except Exception:  # whose message might quote the secret
        pass
    raise _unusable(path)


def _unusable(path: Path) -> InputError:
    return InputError(
        f"{path} is missing, unreadable or damaged. Name a folder that `streamgsp keys` made."
    )
