"""NLTK's English Punkt model, which is a download. Looking for it does not import NLTK, which is slow."""

import hashlib
import io
import os
import sys
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from grading.problems import Finding

ADDRESS = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/tokenizers/punkt_tab.zip"
FOLDER = Path("tokenizers", "punkt_tab", "english")
FILES = ("abbrev_types.txt", "collocations.tab", "ortho_context.tab", "sent_starters.txt")
SHA256 = "fe04c9d3a6dc025caa361f83265d7209d14ed993c9ac5cc06f7407581f975446"
"""The hash of the four files' contents, joined in that order."""
HOW_TO_GET = "Run `proctor doctor`, or `python -m nltk.downloader punkt_tab`."


def _data_folders() -> list[Path]:
    """Where NLTK looks, in its order."""
    chosen = [Path(each).expanduser() for each in os.environ.get("NLTK_DATA", "").split(os.pathsep) if each]
    prefixes = [Path(sys.prefix, each) for each in ("", "share", "lib")]
    system = map(Path, ("/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib"))
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (pathlib's raises for an account with no home)
    return [*chosen, *(each / "nltk_data" for each in (home, *prefixes, *system))]


def find_punkt() -> Path | None:
    for folder in _data_folders():
        if all(os.access(folder / FOLDER / name, os.R_OK) for name in FILES):
            return folder / FOLDER
    return None


def punkt_present() -> bool:
    return find_punkt() is not None


def fetch_punkt(address: str = ADDRESS, timeout: float = 5) -> str | None:
    """Install the model unless it is present. Returns the reason if that fails."""
    if punkt_present():
        return None
    import httpx

    try:
        response = httpx.get(address, timeout=timeout, follow_redirects=True).raise_for_status()
        with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
            contents = {name: archive.read(f"punkt_tab/english/{name}") for name in FILES}
    except (httpx.HTTPError, zipfile.BadZipFile, KeyError) as error:
        reason = str(error).partition("\n")[0]
        return f"The Punkt model could not be downloaded from {address}: {reason}"
    if hashlib.sha256(b"".join(contents.values())).hexdigest() != SHA256:
        return f"The Punkt model at {address} has another checksum than the one that ExpMRC is scored with."
    target = _data_folders()[0] / FOLDER
    try:
        target.mkdir(parents=True, exist_ok=True)
        # A worker may look at any moment, and must not find half a file.
        with tempfile.TemporaryDirectory(dir=target) as staging:
            for name, content in contents.items():
                Path(staging, name).write_bytes(content)
                Path(staging, name).replace(target / name)
    except OSError as error:
        return f"The Punkt model could not be saved in {target}: {error.strerror}. Set NLTK_DATA to another folder."
    return None


def check_punkt(tracks: Sequence[Mapping[str, Any]]) -> Finding:
    if (reason := fetch_punkt()) is None:
        return Finding("ok", f"It is in {find_punkt()}.")
    remedy = "ExpMRC needs it. Run `python -m nltk.downloader -d DIR punkt_tab` anywhere, and set NLTK_DATA to a copy."
    return Finding("failed" if any(settings.get("punkt") for settings in tracks) else "warning", reason, remedy)
