"""Write the user's files that are no part of a merge, such as settings."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from secrets import token_hex


def create(file: Path, content: bytes) -> bool:
    """Write a new file. False if there is one already."""
    try:
        with file.open("xb") as stream:
            stream.write(content)
    except FileExistsError:
        return False
    return True


def put_files(contents: Mapping[Path, bytes | None]) -> None:
    """Write or remove files, each in one step and with the mode that it had. On failure everything is put back."""
    earlier: dict[Path, bytes | None] = {}
    try:
        for file, content in contents.items():
            old = file.read_bytes() if file.exists() else None
            _put_file(file, content)
            earlier[file] = old
    except (OSError, KeyboardInterrupt):
        for file, old in earlier.items():
            _put_file(file, old)
        raise


def _put_file(file: Path, content: bytes | None) -> None:
    if content is None:
        file.unlink()
        with suppress(OSError):
            os.removedirs(file.parent)  # those left empty; the root holds `.git`
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{token_hex(8)}.recuse")
    try:
        draft.write_bytes(content)
        if file.exists():
            shutil.copymode(file, draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
