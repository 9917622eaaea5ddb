"""Archives and single files, as the sets of files that a scoring program is given."""

import hashlib
import os
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO

from grading.bundles.archives import Member, archive_format, is_litter, open_members
from grading.limits import DEFAULT_LIMITS, Limits, describe_size
from grading.problems import BadInput

Files = Mapping[str, bytes]
"""Each file's content by its path."""

# These formats are zips, and mean nothing unpacked.
_WHOLE = (".xlsx", ".ods", ".docx", ".npz", ".pt", ".pth")


def read_files(path: Path, name: str = "", limits: Limits = DEFAULT_LIMITS) -> Files:
    """What a folder or an archive holds. `name` is for a single file."""
    return _all_files(path, name or path.name, limits)


def placings(files: Files) -> list[Files]:
    """The files with all, some and none of their wrapping folders removed: for a/b/x, these are x, b/x and a/b/x."""
    return [_lifted(files, depth) for depth in range(_wrapping(files), -1, -1)]


def unwrapped(files: Files) -> Files:
    return placings(files)[0]


def placed_like(files: Files, paths: Collection[str]) -> Files:
    """The placing that has the most of these paths, or else of their top folders."""
    tops = _tops(paths)
    return max(placings(files), key=lambda placed: (sum(each in placed for each in paths), len(tops & _tops(placed))))


def read_submission(
    path: Path, name: str, expected: Collection[str], limits: Limits = DEFAULT_LIMITS, *, content: bool = True
) -> Files:
    """The files, placed as those of the organisers' example are, whose paths are `expected`."""
    files = _all_files(path, name, limits, content=content)
    only = next(iter(expected)) if len(expected) == 1 else ""
    if _suffix(only) in _WHOLE and path.is_file() and _suffix(only) not in map(_suffix, files):
        files = _all_files(path, only, limits, content=content)
    return named_like(files, expected)


def named_like(files: Files, expected: Collection[str]) -> Files:
    """As `placed_like`, but a lone file takes the name of a lone expected one. With none expected, nothing moves."""
    if not expected:
        return files
    if len(expected) == len(files) == 1:
        [(given, data)], [only] = files.items(), expected
        # A program may take several formats, and tell them by their endings.
        if len({_suffix(given), _suffix(only)} - {""}) < 2:
            return {only: data}
    return placed_like(files, expected)


def write_files(files: Files, folder: Path) -> None:
    folder.mkdir(parents=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def zip_files(files: Files, out: IO[bytes]) -> None:
    """The same files give the same bytes."""
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


def digest_of(files: Files) -> str:
    """A hash of the paths and contents, which does not depend on how they were packed."""
    lines = (f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in sorted(files.items()))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def _all_files(path: Path, name: str, limits: Limits, *, content: bool = True) -> Files:
    with _members(path, name, limits) as members:
        files = {str(each.path): _read(each) if content else b"" for each in members}
    if not files:
        raise BadInput("The archive holds no files.")
    return files


def _read(member: Member) -> bytes:
    with member.open() as source:
        return source.read(member.size)


@contextmanager
def _members(path: Path, name: str, limits: Limits) -> Iterator[Iterator[Member]]:
    if path.is_dir():
        found = {PurePosixPath(each.relative_to(path)): each for each in path.rglob("*") if each.is_file()}
        yield (_member(inner, file) for inner, file in found.items() if not is_litter(inner))
    elif archive_format(path) and _suffix(name) not in _WHOLE:
        with open_members(path, replace(limits, bundle_bytes=limits.predictions_bytes)) as members:
            yield members
    elif not path.stat().st_size:
        raise BadInput("The file is empty.")
    elif path.stat().st_size > limits.predictions_bytes:
        raise BadInput(f"The file is larger than {describe_size(limits.predictions_bytes)}, which is the limit.")
    else:
        plain = PurePosixPath(name).name.encode(errors="replace")[-200:].decode(errors="ignore")
        yield iter([_member(PurePosixPath(plain if plain.strip(".") and plain.isprintable() else "submission"), path)])


def _member(name: PurePosixPath, file: Path) -> Member:
    return Member(name, file.stat().st_size, lambda: file.open("rb"))


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _tops(paths: Collection[str]) -> set[str]:
    return {path.partition("/")[0] for path in paths}


def _wrapping(files: Files) -> int:
    """How many folders wrap them all."""
    return len(PurePosixPath(os.path.commonpath([PurePosixPath(name).parent for name in files or [""]])).parts)


def _lifted(files: Files, depth: int) -> Files:
    return {name.split("/", depth)[-1]: data for name, data in files.items()}
