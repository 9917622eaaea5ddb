"""What a bundle holds, learnt by unpacking it or, cheaply, by looking into it."""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from grading.archives import TooFar, is_litter
from grading.bundles.archives import archive_format, is_weights, open_entries, open_members
from grading.bundles.manifest import MANIFEST, looks_like_manifest
from grading.bundles.requirements import REQUIREMENTS
from grading.limits import DEFAULT_LIMITS, MIB, Limits, describe_size
from grading.problems import BadInput, Unavailable, error
from grading.sandbox.jobs import UNOBSERVED, Observer

CONFIG, ADAPTER_CONFIG, INDEX = "config.json", "adapter_config.json", "model.safetensors.index.json"
PICKLES = (".bin", ".pt", ".pth", ".ckpt", ".pkl", ".pickle")
_PREDICTIONS = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt")
_LARGEST_DESCRIPTION, _LARGEST_INDEX, _MOST_DESCRIPTIONS = MIB, 12 * MIB, 16 * MIB
_LOOK_AHEAD = 16 * MIB
_SPARE_DISK = 256 * MIB


@dataclass(frozen=True)
class Contents:
    """Paths are from the bundle's root. `descriptions` has the small files that say what the others are."""

    files: frozenset[PurePosixPath]
    descriptions: Mapping[PurePosixPath, bytes]

    def names_in(self, folder: PurePosixPath) -> set[str]:
        return {file.name for file in self.files if file.parent == folder}

    def json_object(self, file: PurePosixPath) -> dict[str, Any]:
        if file not in self.descriptions:
            raise BadInput(f"{file.name} is too large.")
        try:
            found = json.loads(self.descriptions[file])
        except (ValueError, RecursionError) as problem:
            raise BadInput(error(f"It is not valid JSON: {problem}.", f"in {file.name}")) from None
        if not isinstance(found, dict):
            raise BadInput(error("It must be a JSON object.", f"in {file.name}"))
        return found


def is_bundle(path: Path) -> bool:
    """Tells a bundle from a predictions file, zipped or not, by the names in it. It does not check the bundle."""
    if archive_format(path) is None:
        return is_weights(path) or _bare_manifest(path) is not None
    suffixes = []
    try:
        with open_entries(path, _LOOK_AHEAD) as entries:
            for entry in islice(entries, DEFAULT_LIMITS.bundle_files):
                name = PurePosixPath(entry.name)
                if entry.kind != "folder" and not is_litter(name):
                    if name.name in (MANIFEST, ADAPTER_CONFIG) or name.suffix in (".safetensors", ".gguf", *PICKLES):
                        return True
                    suffixes.append(name.suffix.lower())
    except TooFar:
        return len(suffixes) != 1 or suffixes[0] not in _PREDICTIONS
    except BadInput:
        return False
    # Code that lacks its bundle.toml should be told so, and not that it is a poor predictions file.
    return ".py" in suffixes and set(suffixes).isdisjoint(_PREDICTIONS)


def look_into(path: Path, limits: Limits = DEFAULT_LIMITS) -> Contents | None:
    """Cheap enough for a web request. None for a large compressed tar, which only unpacking can list."""
    if (text := _bare_manifest(path)) is not None:
        return Contents(frozenset([PurePosixPath(MANIFEST)]), {PurePosixPath(MANIFEST): text})
    files, descriptions, described = [], {}, 0
    with suppress(TooFar), open_members(path, limits, _LOOK_AHEAD) as members:
        for member in members:
            files.append(member.path)
            if _describes(member.path, member.size):
                if (described := described + member.size) > _MOST_DESCRIPTIONS:
                    return None
                descriptions[member.path] = member.open().read(member.size)
        root = _wrapping_folder(files)
        return Contents(
            frozenset(file.relative_to(root) for file in files),
            {file.relative_to(root): text for file, text in descriptions.items()},
        )
    return None


def unpack(path: Path, target: Path, limits: Limits = DEFAULT_LIMITS, observer: Observer = UNOBSERVED) -> Path:
    """Unpack into the new folder `target`, and give the bundle's root in it. Anyone may read and run the files."""
    target.mkdir()
    files = []
    if (text := _bare_manifest(path)) is not None:
        (target / MANIFEST).write_bytes(text)
    else:
        with open_members(path, limits) as members:
            for member in members:
                require_space(target, member.size)
                files.append(member.path)
                (target / member.path).parent.mkdir(parents=True, exist_ok=True)
                with member.open() as source, (target / member.path).open("wb") as copy:
                    while chunk := source.read(MIB):
                        observer.stop_if_cancelled()
                        copy.write(chunk)
    share(target)
    return target / _wrapping_folder(files)


def share(folder: Path) -> None:
    """Let the sandbox's user read and run every file. A zip made on Windows marks none as a program."""
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755)


def require_space(folder: Path, size: int) -> None:
    if shutil.disk_usage(folder).free < size + _SPARE_DISK:
        raise Unavailable(f"The disk has no room for {describe_size(size)} more of this bundle. Free some space.")


def folder_contents(root: Path) -> Contents:
    files = [PurePosixPath(path.relative_to(root)) for path in root.rglob("*") if path.is_file()]
    described = [file for file in files if _describes(file, (root / file).stat().st_size)]
    if sum((root / file).stat().st_size for file in described) > _MOST_DESCRIPTIONS:
        raise BadInput(f"The bundle's configuration files come to more than {describe_size(_MOST_DESCRIPTIONS)}.")
    return Contents(frozenset(files), {file: (root / file).read_bytes() for file in described})


def _describes(path: PurePosixPath, size: int) -> bool:
    # An index has a line for each tensor, and a mixture of experts may have tens of thousands.
    largest = _LARGEST_INDEX if path.name == INDEX else _LARGEST_DESCRIPTION
    return path.name in (MANIFEST, CONFIG, ADAPTER_CONFIG, INDEX, REQUIREMENTS) and size <= largest


def _bare_manifest(path: Path) -> bytes | None:
    if path.stat().st_size > _LARGEST_DESCRIPTION or archive_format(path):
        return None
    text = path.read_bytes()
    return text if looks_like_manifest(text) else None


def _wrapping_folder(files: Iterable[PurePosixPath]) -> PurePosixPath:
    return PurePosixPath(os.path.commonpath([file.parent for file in files] or [PurePosixPath()]))
