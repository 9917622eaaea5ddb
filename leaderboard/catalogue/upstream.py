"""The benchmarks' official files: found in a folder or downloaded, and checked against their checksums."""

import gzip
import hashlib
import tempfile
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

import httpx

from grading.problems import BadInput, Problem, warning
from grading.scorers.base import DatasetReading, Scorer
from leaderboard.revising.places import placed

RAW_FILES = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 30

Progress = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]
"""Given a description, opens a display and gives a function to call with the work done and the work in all."""
Opener = Callable[[Path, str], Any]


@dataclass(frozen=True)
class Repository:
    """A GitHub repository at one commit. `folder` is its name in a folder that holds several benchmarks."""

    name: str
    commit: str
    folder: str

    def page(self, path: str) -> str:
        return f"https://github.com/{self.name}/tree/{self.commit}/{path}"


@dataclass(frozen=True)
class UpstreamFile:
    """`sha256` is None if it is not known. The last `distinct_parts` parts of `path` tell it from its namesakes."""

    repository: Repository
    path: str
    sha256: str | None
    distinct_parts: int = 1

    @property
    def url(self) -> str:
        return f"{RAW_FILES}/{self.repository.name}/{self.repository.commit}/{self.path}"

    @property
    def name(self) -> str:
        return "/".join(PurePosixPath(self.path).parts[-self.distinct_parts :])


@dataclass(frozen=True)
class Obtained:
    path: Path
    warnings: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class Upstream:
    """Gives files from `source` if there is one. Otherwise it downloads them into `downloads`, once."""

    source: Path | None
    downloads: Path
    progress: Progress

    def has(self, file: UpstreamFile) -> bool:
        return self.source is None or _place_of(file, self.source) is not None

    def obtain(self, file: UpstreamFile) -> Obtained:
        try:
            path = _find(file, self.source) if self.source else self._download(file)
            opener: Opener = gzip.open if path.name == f"{PurePosixPath(file.path).name}.gz" else open
            digest = _sha256(path, opener)
            official = file.sha256 in (None, digest) or file.sha256 == _sha256_with_unix_line_endings(path, opener)
        except (OSError, EOFError, zlib.error) as error:
            raise BadInput(f"Cannot get {file.name}: {error}. Check the folder's permissions and space.") from error
        if file.sha256 is None:
            unchecked = f"No checksum is on record for this file, so it was not verified. Its SHA-256 is {digest}."
            return Obtained(path, (warning(unchecked, f"file {file.name}"),))
        if not official:
            raise BadInput(f"{path} {_differs(file, digest)}. Replace it with {file.url}.")
        return Obtained(path)

    def read(self, file: UpstreamFile, scorer: Scorer) -> DatasetReading:
        """The file as a dataset. Every problem names the file, since an import reads several."""
        obtained = self.obtain(file)
        with self.progress(f"Reading {file.name}") as advance:
            try:
                reading = scorer.read_dataset(obtained.path)
            except BadInput as bad:
                raise BadInput(placed(f"in {obtained.path}", bad.problems)) from bad
            advance(1, 1)
        return replace(reading, warnings=obtained.warnings + placed(f"in {file.name}", reading.warnings))

    def _download(self, file: UpstreamFile) -> Path:
        target = self.downloads / file.repository.folder / file.repository.commit[:12] / file.path
        if target.is_file() and file.sha256 in (None, _sha256(target)):
            return target
        target.parent.mkdir(parents=True, exist_ok=True)
        # Beside the target, so that the rename is atomic and an interrupted download is never taken for the file.
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as folder:
            partial = Path(folder, target.name)
            self._stream(file, partial)
            if file.sha256 not in (None, digest := _sha256(partial)):
                raise BadInput(f"The download of {file.url} {_differs(file, digest)}. {_by_hand(file)}")
            return partial.replace(target)

    def _stream(self, file: UpstreamFile, target: Path) -> None:
        try:
            with httpx.stream("GET", file.url, follow_redirects=True, timeout=TIMEOUT_SECONDS) as response:
                if not response.is_success:
                    raise BadInput(f"Cannot download {file.url}: HTTP {response.status_code}. {_by_hand(file)}")
                size = int(response.headers.get("Content-Length", 0))
                with self.progress(f"Downloading {file.name}") as advance, target.open("wb") as out:
                    for chunk in response.iter_bytes():
                        out.write(chunk)
                        advance(response.num_bytes_downloaded, size)
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise BadInput(f"Cannot download {file.url}: {cause}. {_by_hand(file)}") from error


def _find(file: UpstreamFile, source: Path) -> Path:
    if not source.is_dir():
        raise BadInput(f"{source} is not a folder. {_from_a_clone(file)}")
    if found := _place_of(file, source):
        return found
    raise BadInput(f"{source} has no {file.name}. Save {file.url} there under that name. {_from_a_clone(file)}")


def _place_of(file: UpstreamFile, source: Path) -> Path | None:
    """`source` may be a clone, any folder on the way down to the file, or a folder of several benchmarks."""
    parts = PurePosixPath(file.path).parts
    places = [Path(*parts[start:]) for start in range(len(parts) - file.distinct_parts + 1)]
    places.append(Path(file.repository.folder, file.name))
    paths = (source / f"{place}{packed}" for packed in ("", ".gz") for place in places)
    return next(filter(Path.is_file, paths), None)


def _sha256(path: Path, opener: Opener = open) -> str:
    with opener(path, "rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _sha256_with_unix_line_endings(path: Path, opener: Opener) -> str:
    """Git may rewrite line endings as it checks out a clone. That changes no question."""
    digest = hashlib.sha256()
    with opener(path, "rb") as content:
        for line in content:
            digest.update(line.replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def _differs(file: UpstreamFile, digest: str) -> str:
    return f"is not the official {file.name}: its SHA-256 is {digest}, and should be {file.sha256}"


def _from_a_clone(file: UpstreamFile) -> str:
    return f"A clone of https://github.com/{file.repository.name} works as --from."


def _by_hand(file: UpstreamFile) -> str:
    return f"Try again, or fetch the files another way and give their folder as --from. {_from_a_clone(file)}"
