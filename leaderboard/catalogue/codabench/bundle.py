"""A bundle's files, none of which is trusted, and the folder that they are copied to."""

import hashlib
import os
import posixpath
import shutil
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from django.utils.text import slugify

from grading.bundles.archives import archive_format, is_litter
from grading.bundles.contents import unpack
from grading.limits import Limits, describe_size
from grading.problems import BadInput
from grading.reading.report import UNPRINTABLE, examples, quote
from leaderboard.catalogue.codabench.keys import NAME, Keys
from leaderboard.revising.places import about

Tree = Mapping[str, Path]
"""Files on this machine, by their paths inside a folder."""


class Lacking(BadInput):
    """The bundle does not hold what a key names."""


class Bundle:
    """`notes` gathers what is carried over with a difference, and `left_out` what is not carried over."""

    def __init__(self, source: Path, target: Path, scratch: Path, limits: Limits) -> None:
        self.notes: list[str] = []
        self.left_out: list[str] = []
        self.target, self._scratch, self._limits = target, scratch, limits
        # One budget for all that is unpacked or copied, since archives can nest and many keys can name one folder.
        self._room = 3 * limits.dataset_bytes
        self._opened: dict[Path, Tree] = {}
        self._slugs: set[str] = set()
        self._digests: dict[Path, bytes] = {}
        if not (source.is_dir() or (source.is_file() and archive_format(source))):
            raise BadInput(f"{quote(source.name)} is neither a folder nor a zip. Give the one that holds {NAME}.")
        self._root = (source if source.is_dir() else self._unpacked(source, wrapped=False)).resolve()
        self._files = self._listed(self._root)
        self._unused = set(self._files)
        if NAME not in self._files:
            inner = [name for name in self._files if name.endswith(f"/{NAME}")]
            raise BadInput(f"The bundle has no {NAME} at its top." + (f" It has {examples(inner)}." if inner else ""))

    def file(self, name: str) -> Path | None:
        """None unless it is in the bundle."""
        if (path := self._files.get(name := posixpath.normpath(name))) is None:
            return None
        if not (path.is_file() and path.resolve().is_relative_to(self._root)):
            raise BadInput(
                f"{quote(name)} is a link out of the bundle, or no ordinary file. Put the file itself there."
            )
        self._unused.discard(name)
        return path

    def named(self, keys: Keys, key: str) -> str:
        """The file or folder that a key names. Raises `Lacking`."""
        name = posixpath.normpath(given := keys.text(key).replace("\\", "/"))
        if name.startswith("/") or name.partition("/")[0] == "..":
            raise keys.fault(key, f"{quote(given)} leads out of the bundle.")
        # Bundles that are kept in git often hold a folder where the file names its zip.
        for each in (name, name.removesuffix(".zip")):
            if each in self._files or self.under(each):
                return each
        advice = "If it is the key of something stored on Codabench, download that and give its path."
        raise Lacking(keys.fault(key, f"The bundle has no {quote(given)}. {advice}").problems)

    def optional(self, keys: Keys, key: str) -> str:
        """Blank if it is not given. What the bundle lacks is reported, and stops nothing."""
        try:
            return self.named(keys, key) if key in keys else ""
        except Lacking:
            self.left_out.append(f"{keys.where(key)}: the bundle has no {quote(keys.text(key))}.")
            return ""

    def tree(self, name: str) -> Tree:
        """What a folder or an archive holds, or the one file."""
        if path := self.file(name):
            return self.inside(path) if archive_format(path) else {PurePosixPath(name).name: path}
        return {inner: path for inner, whole in self.under(name).items() if (path := self.file(whole))}

    def inside(self, archive: Path) -> Tree:
        if archive not in self._opened:
            with about(f"in {quote(archive.name)}"):
                self._opened[archive] = self._listed(self._unpacked(archive, wrapped=True))
        return self._opened[archive]

    def digests(self, tree: Tree) -> dict[str, bytes]:
        """Of the files that are not empty."""
        for path in set(tree.values()) - self._digests.keys():
            with path.open("rb") as content:
                self._digests[path] = hashlib.file_digest(content, "sha256").digest()
        return {name: self._digests[path] for name, path in tree.items() if path.stat().st_size}

    def slug(self, kind: str, title: str) -> str:
        """A slug from the title, numbered if another of this `kind` has it."""
        stem = slug = slugify(title.replace("/", " "))[:40].strip("-_") or kind.partition(" ")[0]
        number = 1
        while f"{kind}/{slug}" in self._slugs:
            slug = f"{stem}-{(number := number + 1)}"
        self._slugs.add(f"{kind}/{slug}")
        return slug

    def write(self, name: str, content: Path | str) -> str:
        """Write a file into the new folder, and return its name there."""
        (path := self.target / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content, encoding="utf-8")
        else:
            self._spend(content.stat().st_size)
            shutil.copyfile(content, path)
        return name

    def write_tree(self, folder: str, tree: Tree) -> str:
        for name, path in tree.items():
            self.write(f"{folder}/{name}", path)
        return folder

    def write_zip(self, name: str, tree: Tree) -> str:
        """The same files give the same bytes, so that a second import changes nothing."""
        with zipfile.ZipFile(self.target / self.write(name, ""), "w") as archive:
            for inner, path in sorted(tree.items()):
                entry = zipfile.ZipInfo(inner)
                entry.file_size, entry.compress_type = path.stat().st_size, zipfile.ZIP_DEFLATED
                self._spend(entry.file_size)
                with path.open("rb") as source, archive.open(entry, "w") as copy:
                    shutil.copyfileobj(source, copy)
        return name

    def unused(self) -> Iterator[str]:
        """The files that nothing asked for. A folder in which none was used stands for them all."""
        in_use = {folder for name in self._files.keys() - self._unused for folder in PurePosixPath(name).parents}
        paths = map(PurePosixPath, sorted(self._unused))
        tops = Counter(next(each for each in (*path.parents[::-1], path) if each not in in_use) for path in paths)
        for top, count in tops.items():
            yield quote(str(top)) if str(top) in self._unused else f"{quote(f'{top}/')} ({count:,})"

    def under(self, folder: str) -> dict[str, str]:
        """Each path inside the folder, to its path in the bundle. This does not mark the files as used."""
        start = "" if folder == "." else f"{folder}/"
        return {name.removeprefix(start): name for name in self._files if name.startswith(start)}

    def _listed(self, root: Path) -> dict[str, Path]:
        """No link is followed. One to a folder is listed as a file, so that using it is refused."""
        found = {}
        for folder, folders, names in os.walk(root):
            folders[:] = sorted(each for each in folders if not is_litter(PurePosixPath(each)))
            for name in (*sorted(names), *(each for each in folders if Path(folder, each).is_symlink())):
                if not is_litter(PurePosixPath(name)):
                    found[Path(folder, name).relative_to(root).as_posix()] = Path(folder, name)
            if len(found) > self._limits.bundle_files:
                raise BadInput(f"The bundle has more than {self._limits.bundle_files:,} files, which is the limit.")
        if odd := [name for name in found if UNPRINTABLE.search(name)]:
            raise BadInput(f"The name {odd[0]!a} has a control character or is not UTF-8. Rename the file.")
        return found

    def _unpacked(self, archive: Path, *, wrapped: bool) -> Path:
        """`wrapped` keeps a folder that wraps all the files, as Codabench does for programs and data."""
        whole = Path(tempfile.mkdtemp(dir=self._scratch), "files")
        inner = unpack(archive, whole, replace(self._limits, bundle_bytes=min(self._room, self._limits.dataset_bytes)))
        self._spend(sum(path.stat().st_size for path in whole.rglob("*")))
        return whole if wrapped else inner

    def _spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            limit = describe_size(3 * self._limits.dataset_bytes)
            raise BadInput(f"Unpacking and copying the bundle's parts takes more than {limit}, which is the limit.")
