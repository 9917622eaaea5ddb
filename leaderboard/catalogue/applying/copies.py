"""Finding the files of a hidden test set among those that a benchmark hosts."""

import filecmp
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from grading.archives import is_litter
from grading.reading.report import quote
from leaderboard.catalogue.file.folders import files_in
from leaderboard.catalogue.specs import TrackSpec


def hidden_copy(hosted: Path, tracks: Iterable[TrackSpec]) -> str:
    """Blank unless the file, or one in it if it is a zip, is a copy of a file of hidden labels."""
    offered = _zipped(hosted)
    sizes = {size for size, _ in offered}
    for track in tracks:
        for file in files_in(track.test_path) if track.test_path and not track.labels_public else ():
            inside = (size := file.stat().st_size) in sizes and (size, zlib.crc32(file.read_bytes())) in offered
            if inside or offered & _zipped(file) or filecmp.cmp(hosted, file, shallow=False):
                return f"It gives out a copy of {quote(file.name)}, from the hidden test set of {track.segment}."
    return ""


def _zipped(path: Path) -> set[tuple[int, int]]:
    """The size and CRC of each member, which a zip lists, so that nothing is unpacked."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = (each for each in archive.infolist() if not is_litter(PurePosixPath(each.filename)))
            return {(each.file_size, each.CRC) for each in members if each.file_size}
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return set()
