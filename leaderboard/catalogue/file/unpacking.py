"""From the archive that a site gives to a folder that people can edit. Nothing here needs a site."""

import filecmp
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import tomlkit

from grading.limits import DEFAULT_LIMITS
from grading.problems import BadInput, Unavailable
from grading.reading.report import examples
from grading.scorers import get_scorer
from grading.scorers.files import dataset_in
from leaderboard.catalogue.file import exact
from leaderboard.catalogue.file.folders import Folder, unpack
from leaderboard.catalogue.file.tables import NAME


def write_folder(pieces: Iterable[bytes], target: Path, *, overwrite: bool = False) -> list[Path]:
    """Says which files it wrote. Without `overwrite`, it writes none if one is there with other content."""
    with tempfile.TemporaryDirectory() as scratch:
        archive, made = Path(scratch, "pulled.zip"), Path(scratch, "folder")
        with archive.open("wb") as out:
            out.writelines(pieces)
        made.mkdir()
        _make_editable(unpack(archive, made, DEFAULT_LIMITS))
        folder = Folder(made)
        names = sorted(each.relative_to(folder.root) for each in folder.named_files())
        _check_writable(target, names)
        present = [name for name in names if (target / name).exists()]
        differing = [str(name) for name in present if not filecmp.cmp(made / name, target / name, shallow=False)]
        if differing and not overwrite:
            raise BadInput(f"{target} has its own {examples(differing)}. Name another folder, or add --overwrite.")
        for name in names:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(made / name, target / name)
    return names


def _check_writable(target: Path, names: list[Path]) -> None:
    for path in (target / name for name in names):
        blocked = path.is_dir() or any(each.exists() and not each.is_dir() for each in path.parents)
        if blocked or not path.resolve().is_relative_to(target.resolve()):
            raise BadInput(f"{path} cannot be written: a file, a folder or a link is in its way. Name another folder.")


def _make_editable(root: Path) -> None:
    """Each set gets its task's format, if that is read back as the very same set."""
    top: Any = tomlkit.parse((root / NAME).read_bytes()).unwrap()
    converted = cache(partial(_converted, Folder(root)))
    for row in (each for track in top.get("tracks", ()) for each in track.get("phases", [track])):
        if not row.get("test", "").endswith(exact.ENDING):
            continue
        # A file does not say which of its columns are slices.
        chosen = tuple(exact.about_of(Folder(root).named(row["test"])).get("slices", ()))
        slices = next((each for each in ((), chosen) if converted(row["test"], row["task"], each)), ())
        for part in filter(row.get, ("test", "dev")):
            row[part] = converted(row[part], row["task"], slices) or row[part]
        row |= {"fields": {"slice": list(slices)}} if slices else {}
    (root / NAME).write_bytes(tomlkit.dumps(_inline(top)).encode())


def _converted(folder: Folder, name: str, task: str, slices: tuple[str, ...]) -> str:
    with suppress(BadInput, Unavailable):
        scorer, dataset = get_scorer(task), exact.load_exact(folder.named(name))
        with (path := folder.root / (name.removesuffix(exact.ENDING) + scorer.suffix)).open("wb") as out:
            scorer.write_dataset(dataset, out)
        if dataset_in(scorer, path, [f"slice={each}" for each in slices]).dataset.digest() == dataset.digest():
            return path.relative_to(folder.root).as_posix()
    return ""


def _inline(table: dict[str, Any]) -> dict[str, Any]:
    """Only lists of tables get headings, so that a track's keys stay together."""
    return {key: _inline_value(value) for key, value in table.items()}


def _inline_value(value: Any) -> Any:
    if isinstance(value, list):
        return [_inline(each) if isinstance(each, dict) else each for each in value]
    if not isinstance(value, dict):
        return value
    inline = tomlkit.inline_table()
    inline.update(value)
    return inline
