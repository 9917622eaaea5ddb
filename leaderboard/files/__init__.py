"""Private storage, which no URL maps to. A name is written once, or again with the same content.

Storage that fails raises `StorageUnavailable`, so that jobs wait for it. A file that does not match its hash
raises `Damaged`, and one that is not there raises `Missing`, which is both that and a `FileNotFoundError`.
"""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import storages
from django.http import FileResponse

from leaderboard.files.failures import Damaged as Damaged
from leaderboard.files.failures import StorageUnavailable as StorageUnavailable
from leaderboard.files.failures import any_failure, disk_failures
from leaderboard.files.folders import StoredFile
from leaderboard.files.scratch import scratch_file
from leaderboard.files.scratch import scratch_folder as scratch_folder

PROBE_FILE = "probe"
"""Written to see that storage works. It is no part of a site."""
_HASH_MARK = ".sha256-"


def _storage() -> Any:
    """A `folders.FolderStorage`, or `buckets.BucketStorage`, which has the same methods."""
    return storages["default"]


def save(name: str, content: IO[bytes]) -> None:
    content.seek(0)
    _storage().save(name, File(content))


def keep(stem: str, path: Path) -> str:
    """Store a file under a name that ends in its hash, and return the name. It is checked whenever it is read."""
    with path.open("rb") as content:
        save(name := f"{stem}{_HASH_MARK}{hash_of(content)}", content)
    return name


@contextmanager
def writing(name: str) -> Iterator[IO[bytes]]:
    """A file that is stored under `name` when the block ends well."""
    with disk_failures(), scratch_file() as draft:
        yield draft
        save(name, draft)


def reading(name: str, sha256: str = "") -> IO[bytes]:
    """Checked against `sha256`, or against the hash in its name."""
    with ExitStack() as on_failure:
        content = on_failure.enter_context(unchecked(name))
        _check(name, content, sha256)
        on_failure.pop_all()
    return content


def unchecked(name: str) -> IO[bytes]:
    return _storage().reader(name)


def streamed(name: str) -> IO[bytes]:
    """Unchecked, and read once from its start, with no copy made on this machine."""
    return _storage().stream(name)


@contextmanager
def local_path(name: str, sha256: str = "") -> Iterator[Path]:
    """A stored file as a path to read, copied to this machine if the storage is elsewhere. Checked as above."""
    with _storage().local_path(name) as path:
        with any_failure(), path.open("rb") as content:
            _check(name, content, sha256)
        yield path


def hash_of(content: IO[bytes]) -> str:
    content.seek(0)
    digest = hashlib.file_digest(content, "sha256")  # type: ignore[call-overload]
    content.seek(0)
    return digest.hexdigest()


def hash_in(name: str) -> str:
    """Of a file that `keep` named. Blank for any other."""
    return name.partition(_HASH_MARK)[2]


def _check(name: str, content: IO[bytes], sha256: str) -> None:
    if (expected := sha256 or hash_in(name)) and hash_of(content) != expected:
        raise Damaged(name)


def exists(name: str) -> bool:
    return _storage().exists(name)


def delete(name: str) -> None:
    _storage().delete(name)


def listing() -> Iterator[StoredFile]:
    return _storage().listing()


def attachment(content: IO[bytes], filename: str) -> FileResponse:
    """A download that no browser will display or run."""
    return FileResponse(content, as_attachment=True, filename=filename, content_type="application/octet-stream")
