"""Private storage in a folder, for sites whose processes share a disk."""

import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from leaderboard.files.failures import Missing, StorageUnavailable, any_failure, disk_failures


@dataclass(frozen=True)
class StoredFile:
    name: str
    size: int
    modified: datetime


class _GuardedFile(io.FileIO):
    """Parsers catch `OSError` and call the file damaged, which it is not when the disk fails."""

    def readinto(self, buffer: Any) -> int | None:
        with any_failure():
            return super().readinto(buffer)

    def readall(self) -> bytes:
        with any_failure():
            return super().readall()


class FolderStorage(FileSystemStorage):
    """A folder in which a file is either whole and on the disk, or absent, even after a crash."""

    def __init__(self, location: Path) -> None:
        super().__init__(location, allow_overwrite=True)

    def _save(self, name: str, content: "File[Any]") -> str:
        path = Path(self.path(name))
        with any_failure():
            path.parent.mkdir(parents=True, exist_ok=True)
            handle, draft = tempfile.mkstemp(dir=path.parent, suffix=".part")
            try:
                with os.fdopen(handle, "wb") as out:
                    out.writelines(content.chunks())
                    out.flush()
                    os.fsync(handle)
                Path(draft).replace(path)
            finally:
                Path(draft).unlink(missing_ok=True)
            # The new name, and the new folder's, must be on the disk before a row points to them.
            for folder in (path.parent, path.parent.parent):
                with opened_folder(folder) as entries:
                    os.fsync(entries)
        return name

    def reader(self, name: str) -> IO[bytes]:
        try:
            return io.BufferedReader(_GuardedFile(self.path(name)))
        except OSError as error:
            # With the whole folder gone, a disk is more likely to be unmounted than this file to be lost.
            if isinstance(error, FileNotFoundError) and Path(self.location).is_dir():
                raise Missing(name) from None
            raise StorageUnavailable(error) from error

    stream = reader

    @contextmanager
    def local_path(self, name: str) -> Iterator[Path]:
        # A file that cannot be read is our failure. A reader given its path would blame the submitter.
        with self.reader(name) as content:
            content.read(1)
        with disk_failures():
            yield Path(self.path(name))

    def exists(self, name: str) -> bool:
        with any_failure():
            return Path(self.path(name)).exists()

    def delete(self, name: str) -> None:
        with any_failure():
            super().delete(name)

    def listing(self) -> Iterator[StoredFile]:
        def unless_gone(error: OSError) -> None:
            if not isinstance(error, FileNotFoundError):
                raise error

        with any_failure():
            for folder, _, names in os.walk(self.location, onerror=unless_gone):
                for path in (Path(folder, name) for name in names):
                    with suppress(FileNotFoundError):
                        facts = path.stat()
                        modified = datetime.fromtimestamp(facts.st_mtime, UTC)
                        yield StoredFile(path.relative_to(self.location).as_posix(), facts.st_size, modified)


@contextmanager
def opened_folder(folder: Path) -> Iterator[int]:
    handle = os.open(folder, os.O_RDONLY)
    try:
        yield handle
    finally:
        os.close(handle)
