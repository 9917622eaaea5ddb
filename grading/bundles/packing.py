"""A folder to a bundle."""

import os
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from grading.archives import is_litter
from grading.bundles.contents import ADAPTER_CONFIG, CONFIG
from grading.bundles.manifest import MANIFEST, read_manifest
from grading.problems import BadInput

# What training and editing leave beside a model. Hidden files, such as .git and .env, are left out too.
_LEFT_OUT = ("__pycache__", "optimizer.pt", "scheduler.pt", "rng_state.pth", "training_args.bin")
_INCOMPRESSIBLE = (".safetensors", ".whl", ".bin", ".pt", ".onnx", ".gguf")


def pack(folder: Path, archive: Path) -> None:
    """A link is packed as what it points to, since a hub cache keeps its files that way."""
    files = [file for file in _files(folder, ()) if file.resolve() != archive.resolve()]
    if folder / MANIFEST in files:
        read_manifest((folder / MANIFEST).read_bytes())
    elif not any(file.name in (MANIFEST, CONFIG, ADAPTER_CONFIG) for file in files):
        raise BadInput(f"{folder} has neither a {MANIFEST} nor a saved model. Start one with `proctor bundle new`.")
    with zipfile.ZipFile(archive, "w", strict_timestamps=False) as packed:
        for file in files:
            method = zipfile.ZIP_STORED if file.suffix in _INCOMPRESSIBLE else zipfile.ZIP_DEFLATED
            packed.write(file, file.relative_to(folder), method)


def _files(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    if folder.resolve() in above:
        raise BadInput(f"{folder} is a link to a folder that holds it. Remove the link.")
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in _LEFT_OUT or is_litter(PurePosixPath(path.name)):
            continue
        if path.is_dir():
            if not (path / "pyvenv.cfg").exists():
                yield from _files(path, (*above, folder.resolve()))
        elif path.is_file() and os.access(path, os.R_OK):
            yield path
        else:
            raise BadInput(f"{path} is a broken link, unreadable, or not an ordinary file. Remove it.")
