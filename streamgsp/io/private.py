"""Files about people: named safely, readable by their owner alone, and never overwritten."""

import os
import re
from datetime import UTC, datetime
from hashlib import sha256
from itertools import count
from pathlib import Path
from urllib.parse import quote

from streamgsp.errors import InputError


def file_name(text: str) -> str:
    """Any text as part of a file name. Different texts give different names."""
    name = re.sub(r"^\.|\.$", "%2E", quote(text, safe=""))
    return name if len(name) <= 80 else f"{name[:63]}~{sha256(text.encode()).hexdigest()[:16]}"


def create(folder: Path, parts: list[str], suffix: str, content: bytes = b"") -> Path:
    """A new file, named by these parts and the time."""
    stem = "_".join([*map(file_name, filter(None, parts)), f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}"])
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        names = (folder / f"{stem}{f'_{n}' if n > 1 else ''}{suffix}" for n in count(1))
        path = next(name for name in names if not name.exists(follow_symlinks=False))
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
    except OSError as error:
        raise InputError(
            f"Cannot write in {folder}: {error.strerror}. Make room, or choose another folder."
        ) from None
    return path
