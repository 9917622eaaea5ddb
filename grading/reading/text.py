"""Bytes to lines: by the byte order mark, or else strict UTF-8. An encoding is never guessed."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO

from grading.problems import BadInput, error
from grading.reading.report import Unrelated

CHUNK = 256 * 1024
OTHER_FORMATS = {
    b"PAR1": "a Parquet file among other files",
    b"GGUF": "a GGUF model, not its answers",
    b"ARROW1": "an Arrow file",
    b"SQLite format": "an SQLite database",
    b"\x89HDF": "an HDF5 file",
    b"%PDF": "a PDF",
    b"\x93NUMPY": "a NumPy array",
    b"\x80\x04\x95": "a Python pickle",
    b"\xd0\xcf\x11\xe0": "an old Excel or Word file",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"Rar!": "a RAR archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"{\\rtf": "rich text",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"version https://git-lfs": "a Git LFS pointer, not the file that it points to",
}
FORMATS = "JSON, JSON Lines, CSV, TSV, Parquet or xlsx"


class _Borrowing(io.TextIOWrapper):
    def close(self) -> None:
        """Leave the bytes open, since they are read again."""


@dataclass(frozen=True)
class Text:
    """Text that can be read more than once, and is never held whole. Only `lines` refuses bytes that are not text."""

    content: IO[bytes]
    encoding: str
    start: int

    def reader(self) -> IO[str]:
        return self._opened("replace")

    def chunks(self) -> Iterator[str]:
        return iter(partial(self.reader().read, CHUNK), "")

    def head(self) -> str:
        """The start, from the first character that is not space."""
        return next(filter(None, (chunk.lstrip("\ufeff \t\r\n") for chunk in self.chunks())), "")

    def lines(self) -> Iterator[str]:
        """With their ends, whichever those are. Unicode's own line separators are text."""
        number = 0
        try:
            for line in self._opened("strict"):
                number += 1
                yield line
        except UnicodeDecodeError as problem:
            number += len(f"{problem.object[: problem.start].decode(problem.encoding)}.".encode().splitlines())
            message = f"This is not {problem.encoding.upper()} text, or it is cut off inside a character."
            raise BadInput(error(f"{message} Save the file as UTF-8 (CSV UTF-8).", f"line {number}")) from None

    def _opened(self, errors: str) -> IO[str]:
        self.content.seek(self.start)
        return _Borrowing(self.content, self.encoding, errors, newline="")


def open_text(content: IO[bytes]) -> Text:
    content.seek(0)
    head = content.read(32)
    if what := next((what for magic, what in OTHER_FORMATS.items() if head.startswith(magic)), None):
        raise Unrelated(f"This is {what}. Use {FORMATS}: plain, or packed with gzip, zip or tar.")
    if head[8:10] == b'{"' and head[4:8] == bytes(4):
        raise Unrelated(f"This is a model's weights, not its answers. Use {FORMATS}.")
    if (encoding := json.detect_encoding(head)).endswith(("-le", "-be")):
        raise Unrelated("This is not UTF-8 text; it may be UTF-16 with no byte order mark. Save it as UTF-8.")
    return Text(content, encoding, 0)
