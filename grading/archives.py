"""What a zip or tar archive lists, for predictions, datasets and bundles alike. Formats are recognised by content."""

import bz2
import copy
import errno
import gzip
import io
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from grading.limits import MIB
from grading.problems import BadInput

HEAD = 512
"""How many of a file's first bytes are needed to tell its format."""
UNSUPPORTED = "The archive uses a compression that is not supported. Pack it as an ordinary zip, or as tar.gz."
DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\x00",): lzma.open,
}
DAMAGE = (
    *(OSError, EOFError, ValueError, OverflowError, IndexError, RecursionError),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
)
_LITTER = {"__MACOSX", ".git", ".ipynb_checkpoints", ".DS_Store", "Thumbs.db", "desktop.ini"}
_LARGEST_INDEX = 8 * MIB
_ZSTANDARD = 93


@dataclass(frozen=True)
class ArchiveEntry:
    """Anything that an archive lists, as yet unchecked. `kind` is "file", "folder", "link" or "device"."""

    name: str
    kind: str
    size: int
    open: Callable[[], Any]


class TooFar(Exception):
    """Listing more of the archive would decompress more than the caller allowed."""


def decompressor(head: bytes) -> Callable[[IO[bytes]], Any] | None:
    return next((opener for magic, opener in DECOMPRESSORS.items() if head.startswith(magic)), None)


def format_of(head: bytes) -> str | None:
    """One of "zip" and "tar", or None."""
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    return "tar" if head[257:263] in (b"ustar\x00", b"ustar ") and b"\x00" in head[:257] else None


def entries_of(source: IO[bytes], form: str, furthest: int | None = None) -> Iterator[ArchiveEntry]:
    """Use it inside `damage_explained`. Raises `TooFar` rather than seek past `furthest`."""
    return (_zipped if form == "zip" else _tarred)(_Guard(source, furthest))


def is_litter(path: PurePosixPath) -> bool:
    """What macOS, Windows, git and Jupyter leave in a folder."""
    return any(part in _LITTER or part.startswith("._") for part in path.parts)


@contextmanager
def damage_explained() -> Iterator[None]:
    try:
        yield
    except NotImplementedError:
        raise BadInput(UNSUPPORTED) from None
    except DAMAGE as error:
        # Decompressors report damage as an OSError with no number, and a false offset is an invalid argument.
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
        raise BadInput("The archive is damaged or cut off. Pack it again, or use the unpacked file.") from None


class _Guard(io.RawIOBase):
    """Limits what zipfile and tarfile read while `listing`: they load an index or header whole, however large."""

    def __init__(self, source: IO[bytes], furthest: int | None) -> None:
        self._source, self._furthest, self._allowed = source, furthest, float("inf")

    def listing(self, step: Callable[[], Any]) -> Any:
        self._allowed = _LARGEST_INDEX
        try:
            return step()
        finally:
            self._allowed = float("inf")

    def read(self, size: int = -1) -> bytes:
        self._allowed -= max(size, 0)
        if self._allowed < 0:
            raise BadInput("The archive's index is too large. Pack fewer files.")
        return self._source.read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if self._furthest is not None and offset > self._furthest:
            raise TooFar
        return self._source.seek(offset, whence)

    def tell(self) -> int:
        return self._source.tell()

    def seekable(self) -> bool:
        return True


def _zipped(source: Any) -> Iterator[ArchiveEntry]:
    archive = source.listing(lambda: zipfile.ZipFile(source))

    def open_member(info: zipfile.ZipInfo) -> Any:
        if info.flag_bits & 1:
            raise BadInput("The archive has a password. Pack it again without one.")
        if info.compress_type == _ZSTANDARD:
            return _unzstd(archive, info)
        # zipfile does not bound what one read of the other methods expands to.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput(UNSUPPORTED)
        return archive.open(info)

    for info in archive.infolist():
        name = info.filename.replace("\\", "/")
        if not info.flag_bits & 0x800:
            # macOS and Linux write UTF-8 names without saying so.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        kinds = {0: "file", stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}
        kind = "folder" if name.endswith("/") else kinds.get(stat.S_IFMT(info.external_attr >> 16), "device")
        yield ArchiveEntry(name, kind, info.file_size, partial(open_member, info))


def _unzstd(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Any:
    """Inspect's logs use Zstandard, which zipfile lacks. So it hands over the raw bytes, as of a stored member."""
    import zstandard

    stored = copy.copy(info)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, info.compress_size
    del stored.CRC
    stream = zstandard.ZstdDecompressor().stream_reader(archive.open(stored), read_across_frames=True)
    return _Checked(stream, info, zstandard.ZstdError)


class _Checked(io.RawIOBase):
    """Raises `BadZipFile` unless the stream has the size and checksum that the zip's index gives."""

    def __init__(self, stream: Any, info: zipfile.ZipInfo, damage: type[Exception]) -> None:
        self._stream, self._info, self._damage, self._size, self._sum = stream, info, damage, 0, 0

    def read(self, size: int = -1) -> bytes:
        try:
            chunk: bytes = self._stream.read(size if size >= 0 else self._info.file_size + 1)
        except self._damage as problem:
            raise zipfile.BadZipFile from problem
        self._size, self._sum = self._size + len(chunk), zlib.crc32(chunk, self._sum)
        if self._size > self._info.file_size or (size and not chunk and self._sum != self._info.CRC):
            raise zipfile.BadZipFile
        return chunk


def _tarred(source: Any) -> Iterator[ArchiveEntry]:
    archive = source.listing(lambda: tarfile.TarFile(fileobj=source))
    while info := source.listing(archive.next):
        is_link = info.issym() or info.islnk()
        kind = "file" if info.isreg() else "folder" if info.isdir() else "link" if is_link else "device"
        if info.size < 0:
            raise tarfile.ReadError("a file has a negative size")
        yield ArchiveEntry(info.name, kind, info.size, partial(archive.extractfile, info))
        # tarfile keeps every header that it has read, and these can be large.
        info.pax_headers = {}
