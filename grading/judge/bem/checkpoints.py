"""Finding a model's files: in a folder, in the hub's cache on this machine, or on the hub."""

import errno
import importlib.util
import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import filter as matching
from pathlib import Path

from grading.problems import Unavailable, lacks_extra

HUB_TIMEOUT_SECONDS = 5
HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
SETTINGS = ["config.json", "tokenizer*.json", "special_tokens_map.json", "added_tokens.json", "vocab.*", "merges.txt"]
SETTINGS += ["spiece.model", "spm.model", "sentencepiece.bpe.model"]
# In order of preference. Pickled weights are read as tensors only, so they run no code.
WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")


@dataclass(frozen=True)
class Checkpoint:
    """`name` holds no server path. `files` tells a folder from what it was before it was written again."""

    name: str
    folder: Path
    from_hub: bool
    files: tuple[tuple[str, int, int], ...]


def find_checkpoint(name: str) -> Checkpoint:
    """Raises `Unavailable`. A model that was downloaded once is not asked for again, so its weights stay the same."""
    if not all(importlib.util.find_spec(package) for package in ("torch", "transformers")):
        raise Unavailable(f"A judge needs torch and transformers. {lacks_extra('models')}")
    like_a_hub_name = HUB_NAME.fullmatch(name)
    shown = name if like_a_hub_name else Path(name).name
    try:
        folder = Path(name).expanduser()
        # A hub name that happens to be some other folder here must not reveal that the folder exists.
        if (folder / "config.json").is_file() if like_a_hub_name else name and folder.is_dir():
            return _describe(folder.resolve().name, folder.resolve(), from_hub=False)
    except (OSError, RuntimeError, ValueError) as error:
        raise Unavailable(f'The folder "{shown}" cannot be read. Check its name and its permissions.') from error
    if not like_a_hub_name:
        raise Unavailable(f'There is no folder "{shown}". Give a folder on this machine, or a hub name (owner/model).')
    return _describe(name, _cached(name) or _download(name), from_hub=True)


def from_anywhere(name: str) -> str:
    """The same judge's name in any working directory. A folder need not exist yet, unless it looks like a hub name."""
    if HUB_NAME.fullmatch(name) and not os.path.isfile(Path(name, "config.json")):  # noqa: PTH113 (it never raises)
        return name
    return os.path.abspath(os.path.expanduser(name))  # noqa: PTH100, PTH111 (links stay links, and nothing raises)


def _describe(name: str, folder: Path, *, from_hub: bool) -> Checkpoint:
    files = {path.name: path.stat() for path in sorted(folder.iterdir()) if path.is_file()}
    if "config.json" not in files or not _weights(files):
        lacking = "model.safetensors or pytorch_model.bin" if "config.json" in files else "config.json"
        raise Unavailable(f'"{name}" is not a transformers model: it has no {lacking}.')
    return Checkpoint(name, folder, from_hub, tuple((file, s.st_size, s.st_mtime_ns) for file, s in files.items()))


def _weights(files: Collection[str]) -> list[str]:
    """Patterns for the best kind of weights among the files."""
    return next(([kind, f"{kind}.index.json"] for kind in WEIGHTS if matching(files, kind)), [])


def _cached(name: str) -> Path | None:
    from huggingface_hub import snapshot_download

    for kind in WEIGHTS:
        with suppress(OSError, ValueError):
            folder = Path(snapshot_download(name, local_files_only=True, allow_patterns=[*SETTINGS, kind]))
            if any(folder.glob(kind)) and (folder / "config.json").exists():
                return folder
    return None


def _download(name: str) -> Path:
    from huggingface_hub import model_info, snapshot_download

    try:
        # `snapshot_download` puts no time limit on its first request, so a silent hub would hold it for ever.
        files = [file.rfilename for file in model_info(name, timeout=HUB_TIMEOUT_SECONDS).siblings or ()]
        return Path(snapshot_download(name, allow_patterns=SETTINGS + _weights(files)))
    except Exception as error:  # The hub's client lets through the errors of whichever HTTP library it uses.
        raise Unavailable(f'"{name}" could not be downloaded: {_why(error)}') from error


def _why(error: Exception) -> str:
    instead = "or use a folder that holds the model."
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 404) or isinstance(error, ValueError):
        return f"the model hub has no public model of that name. Check the name, set HF_TOKEN, {instead}"
    if status is not None:
        return f"the model hub refused it (HTTP {status}). Check this machine's access to the hub, {instead}"
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EACCES, errno.EROFS):
        return f"the model cache cannot be written. Point HF_HOME at a folder with room, {instead}"
    return f"the model hub cannot be reached. Connect this machine to it, {instead}"
