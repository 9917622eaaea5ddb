"""Parquet to JSON Lines, and a workbook's sheets to CSV, in a process of their own.

A tiny file can claim gigabytes, and the libraries allocate that before they check, so the process has hard limits.
"""

import csv
import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from datetime import date, datetime, time
from importlib.util import find_spec
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO, Any

from grading.limits import MIB, describe_size
from grading.problems import BadInput, lacks_extra

_LIBRARIES = {"Parquet": "pyarrow", "xlsx": "python_calamine"}
_DAMAGED = 3
_BYTES_A_SECOND = 40 * MIB
_kept: ContextVar[tuple[dict[tuple[bytes, int], list[Path]], ExitStack]] = ContextVar("kept")


@contextmanager
def converting_once() -> Iterator[None]:
    """Keeps conversions until the block ends, for a caller that measures a file and then reads it."""
    with ExitStack() as folders:
        token = _kept.set(({}, folders))
        try:
            yield
        finally:
            _kept.reset(token)


@contextmanager
def converted(source: IO[bytes], form: str, limit: int) -> Iterator[list[Path]]:
    """A file for each table, until the block ends. `form` is "Parquet" or "xlsx"."""
    with ExitStack() as own:
        tables, folders = _kept.get(({}, own))
        source.seek(0)
        key = hashlib.file_digest(source, "sha256").digest(), limit  # type: ignore[call-overload]
        if key not in tables:
            tables[key] = folders.enter_context(_conversion(source, form, limit))
        yield tables[key]


@contextmanager
def _conversion(source: IO[bytes], form: str, limit: int) -> Iterator[list[Path]]:
    if not find_spec(_LIBRARIES[form]):
        raise BadInput(f"{form} cannot be read, so save the file as CSV or JSON. {lacks_extra('tables')}")
    with TemporaryDirectory() as scratch:
        tables = Path(scratch, "tables")
        tables.mkdir()
        with Path(scratch, "source").open("wb") as copy:
            source.seek(0)
            copyfileobj(source, copy)
        command = [sys.executable, "-P", "-m", __name__, form, copy.name, str(tables), str(limit)]
        lean = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1", "RUST_BACKTRACE": "0"}
        done = subprocess.run(command, capture_output=True, env=os.environ | lean, check=False)
        if done.returncode == _DAMAGED:
            raise BadInput(f"This {form} file is damaged, cut off or too large. Write it again, with only the table.")
        if done.returncode:
            raise BadInput(
                f"This {form} file expands past the limits on time, on memory or of {describe_size(limit)} unpacked. "
                "Keep only the rows and columns that are needed."
            )
        yield sorted(tables.iterdir())


def _parquet(source: str, folder: Path) -> None:
    from pyarrow.parquet import ParquetFile

    encode = json.JSONEncoder(ensure_ascii=False, default=_plain).encode
    with (folder / "rows").open("w", encoding="utf-8") as out:
        for batch in ParquetFile(source).iter_batches(batch_size=256, use_threads=False):
            out.writelines(f"{encode(row)}\n" for row in batch.to_pylist())


def _plain(value: Any) -> str | None:
    """Some writers keep text in binary columns. Other bytes, such as an image, are left out."""
    with suppress(UnicodeDecodeError):
        return value.decode() if isinstance(value, bytes) else str(value)
    return None


def _workbook(source: str, folder: Path) -> None:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with Path(source).open("rb") as content:
        book = CalamineWorkbook.from_filelike(content)
    for number, sheet in enumerate(book.sheets_metadata):
        if sheet.visible == SheetVisibleEnum.Visible:
            name = "".join(each if each.isalnum() else " " for each in sheet.name[:40])
            with (folder / f"sheet {number + 1}, {name}").open("w", encoding="utf-8", newline="") as out:
                rows = book.get_sheet_by_index(number).to_python(skip_empty_area=False)
                csv.writer(out, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> str:
    if isinstance(value, datetime | date | time):
        return value.isoformat()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _convert(form: str, source: str, folder: str, limit: str) -> int:
    size = int(limit)
    if sys.platform == "linux":
        import resource

        for kind, most in (
            (resource.RLIMIT_DATA, max(768 * MIB, 2 * size)),
            (resource.RLIMIT_CPU, max(6, size // _BYTES_A_SECOND)),
            (resource.RLIMIT_FSIZE, size),
            (resource.RLIMIT_CORE, 0),
        ):
            inherited = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (most if inherited == resource.RLIM_INFINITY else min(most, inherited),) * 2)
    try:
        (_parquet if form == "Parquet" else _workbook)(source, Path(folder))
    except Exception as problem:
        return 1 if isinstance(problem, MemoryError) or getattr(problem, "errno", None) else _DAMAGED
    return 0


if __name__ == "__main__":
    sys.exit(_convert(*sys.argv[1:]))
