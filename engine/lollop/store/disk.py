"""Writing a whole file, so that it appears complete or not at all."""

import contextlib
import errno
import os
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path

from lollop.errors import AlreadyExistsError, InputError, SaveError


@contextlib.contextmanager
def explaining_disk_errors(path: Path) -> Iterator[None]:
    """Turns an OSError into a LollopError that names the cause."""
    try:
        yield
    except BrokenPipeError:  # the reader of a pipe has left, which is no fault of a disk
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise SaveError(
                f"Cannot save {path}: the disk is full or over quota ({error.strerror}). "
                "Free some space."
            ) from None
        kind = SaveError if error.errno in (errno.EIO, errno.ESTALE) else InputError
        raise kind(f"Cannot save {path}: {error.strerror}. Check its folder.") from None


def _refuse_if_taken(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if os.path.lexists(path) and not overwrite:
        raise AlreadyExistsError(f"{path} exists. Choose another name, or replace it with --force.")


def prepare_path(path: Path, overwrite: bool) -> None:
    """Creates the file's folder, and refuses a path that is already taken."""
    _refuse_if_taken(path, overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)


def check_could_write(path: Path, overwrite: bool) -> None:
    """Refuses a path that is taken, or whose folder could not be written to. It creates nothing."""
    with explaining_disk_errors(path):
        _refuse_if_taken(path, overwrite)
    folder = next(parent for parent in path.absolute().parents if os.path.lexists(parent))
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"Cannot save {path}: {folder} is not a folder that you may write to.")


def write_file(path: Path, chunks: Iterable[bytes], overwrite: bool) -> None:
    with explaining_disk_errors(path):
        if path.is_char_device() or path.is_fifo():  # such as /dev/stdout: never replace it
            with path.open("wb") as file:
                file.writelines(chunks)
            return
        prepare_path(path, overwrite)
        target = path.resolve()
        draft = target.with_name(f".lollop-{secrets.token_hex(6)}.draft")
        try:
            with draft.open("xb") as file:
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
            prepare_path(path, overwrite)  # another program may have taken the name meanwhile
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
