"""The files inside a file: gzip, bzip2, xz, zip and tar, recognised by content. No member's name is used as a path."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO

from grading.archives import HEAD, ArchiveEntry, damage_explained, decompressor, entries_of, format_of, is_litter
from grading.limits import DEFAULT_LIMITS, MIB, Limits, describe_size
from grading.problems import BadInput
from grading.reading.conversion import converted
from grading.reading.report import SheetName

LAYERS = 4
WORKBOOK = "xl/workbook.xml"
_SPREADSHEETS = {WORKBOOK, "META-INF/manifest.xml", "Index/Document.iwa"}


@dataclass(frozen=True)
class Member:
    """`name` is empty for a file that came alone. `content` can seek, and is open until the next member is taken."""

    name: str
    content: IO[bytes]


def members(path: Path, size_limit: int, limits: Limits) -> Iterator[Member]:
    try:
        source = path.open("rb")
    except OSError as error:
        raise BadInput(f"The file cannot be opened: {error.strerror}.") from None
    with source:
        unpacker = _Unpacker(size_limit, limits.archive_files)
        if source.seekable():
            yield from unpacker.open("", source, 0)
        else:
            with unpacker.spooled(lambda: source) as copy:
                yield from unpacker.open("", copy, 0)


def unpacked_size(path: Path, limit: int, limits: Limits = DEFAULT_LIMITS) -> int:
    """The bytes that reading the file would parse. Raises `BadInput` past `limit`, or for a damaged archive."""
    return sum(member.content.seek(0, os.SEEK_END) for member in members(path, limit, limits))


def _chunks(openers: Sequence[Callable[[], IO[bytes]]]) -> Iterator[bytes]:
    """The content of one file, or of several with a line break after each."""
    for opener in openers:
        with damage_explained():
            yield from iter(partial(opener().read, MIB), b"")
        if len(openers) > 1:
            yield b"\n"


def _inspect_samples(source: IO[bytes]) -> list[ArchiveEntry]:
    """The samples of an Inspect log, which is a zip with a file for each. Any other zip gives an empty list."""
    source.seek(0)
    # The name of a zip's first file starts at byte 30.
    if not source.read(HEAD)[30:].startswith((b"_journal/", b"header.json", b"samples/")):
        return []
    with damage_explained():
        # A sample that was scored again is written again, and the last counts.
        entries = {entry.name: entry for entry in entries_of(source, "zip") if entry.kind == "file"}
    if entries.keys().isdisjoint(("header.json", "_journal/start.json")):
        return []
    return [entry for name, entry in entries.items() if re.fullmatch(r"samples/.*_epoch_\d+\.json", name)]


class _Unpacker:
    """Counts bytes and files across all layers, so that nesting archives gains nothing."""

    def __init__(self, size_limit: int, file_limit: int) -> None:
        self.size_limit = size_limit
        self.file_limit = file_limit
        self.files = 0
        self.content_bytes = 0
        self.copied_bytes = 0

    def open(self, name: str, source: IO[bytes], layer: int, alone: bool = True) -> Iterator[Member]:
        """Parquet and workbooks are opened only if they came `alone`: beside other files they are mostly copies."""
        size = source.seek(0, os.SEEK_END)
        source.seek(0)
        head = source.read(HEAD)
        source.seek(0)
        if layer > LAYERS:
            raise BadInput(f"The file is packed more than {LAYERS} times over. Pack it once.")
        if opener := decompressor(head):
            with self.spooled(lambda: opener(source)) as inner:
                yield from self.open(name, inner, layer + 1, alone)
        elif alone and head.startswith(b"PAR1"):
            yield from self._tables(name, source, "Parquet")
        elif format_of(head) == "zip" and (samples := _inspect_samples(source)):
            self._check_size(self.content_bytes + sum(entry.size for entry in samples))
            with self.spooled(*(entry.open for entry in samples)) as inner:
                yield from self.open(name, inner, LAYERS, False)
        elif form := format_of(head):
            wanted = self._listed(source, form)
            self._check_size(self.content_bytes + sum(entry.size for entry in wanted))
            if form == "zip" and (office := _SPREADSHEETS.intersection(entry.name for entry in wanted)):
                if alone and WORKBOOK not in office:
                    raise BadInput("This is a spreadsheet's own format. Save the sheet as CSV UTF-8 or xlsx.")
                if alone:
                    yield from self._tables(name, source, "xlsx")
                return
            for entry in wanted:
                with self.spooled(entry.open) as inner:
                    yield from self.open(entry.name, inner, layer + 1, alone and len(wanted) == 1)
        else:
            self.content_bytes += size
            self._check_size(self.content_bytes)
            yield Member(name, source)

    def _tables(self, name: str, source: IO[bytes], form: str) -> Iterator[Member]:
        self._check_size(source.seek(0, os.SEEK_END))
        with converted(source, form, self.size_limit) as tables:
            self._count_files(len(tables))
            self.content_bytes += sum(table.stat().st_size for table in tables)
            self._check_size(self.content_bytes)
            for table in tables:
                with table.open("rb") as content:
                    yield Member(name if len(tables) == 1 else SheetName(table.name.partition(", ")[2]), content)

    def _listed(self, source: IO[bytes], form: str) -> list[ArchiveEntry]:
        if form == "zip":
            # zipfile loads the whole directory at once, so its entries are first counted roughly, by their signature.
            source.seek(0)
            signatures = sum(chunk.count(b"PK\x01\x02") for chunk in iter(partial(source.read, MIB), b""))
            if signatures > 2 * self.file_limit + 100:
                self._count_files(signatures)
        files = []
        with damage_explained():
            for entry in entries_of(source, form):
                if form == "tar" or entry.kind != "folder":
                    self._count_files(1)
                # `zip` records what it read from standard input as a pipe, and not as a file.
                if entry.kind == "file" or (form == "zip" and entry.kind == "device"):
                    files.append(entry)
        return [entry for entry in files if not is_litter(PurePosixPath(entry.name))]

    @contextmanager
    def spooled(self, *openers: Callable[[], IO[bytes]]) -> Iterator[IO[bytes]]:
        # A tar file is a little larger than its content, which is measured exactly later on.
        allowance = self.size_limit + MIB
        with SpooledTemporaryFile(max_size=4 * MIB) as copy:
            for chunk in _chunks(openers):
                copy.write(chunk)
                self.copied_bytes += len(chunk)
                if copy.tell() > allowance or self.copied_bytes > LAYERS * allowance:
                    raise self._too_large()
            yield copy

    def _count_files(self, more: int) -> None:
        self.files += more
        if self.files > self.file_limit:
            raise BadInput(f"The archive holds more than {self.file_limit:,} files. Pack only the files to be read.")

    def _check_size(self, size: int) -> None:
        if size > self.size_limit:
            raise self._too_large()

    def _too_large(self) -> BadInput:
        return BadInput(f"The file is over the limit of {describe_size(self.size_limit)} unpacked.")
