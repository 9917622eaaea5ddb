"""Fetches a checkpoint from the Hugging Face hub. Nothing that is fetched is loaded outside the sandbox."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import httpx

from grading.bundles.contents import CONFIG, folder_contents, require_space, share
from grading.bundles.weights import ADAPTER_WEIGHTS, is_adapter, require_safetensors, weight_files
from grading.limits import DEFAULT_LIMITS, MIB, Limits, describe_size
from grading.problems import BadInput, Unavailable
from grading.sandbox.jobs import UNOBSERVED, Observer

_BESIDE_WEIGHTS = re.compile(r"\w[\w.-]{0,100}\.(json|txt|model|spm|codes|jinja|tiktoken)", re.ASCII)


@dataclass(frozen=True)
class _Listing:
    commit: str
    sizes: dict[str, int]


def fetch_model(
    model: str,
    revision: str,
    target: Path,
    limits: Limits = DEFAULT_LIMITS,
    observer: Observer = UNOBSERVED,
    base: str = "",
    adapter_bytes: int = 0,
) -> str:
    """Fill the new folder `target` with the weights, configuration and tokenizer, and give their commit.

    `base` is the manifest's. `adapter_bytes` count towards the limit, where this is an adapter's base.
    No token is sent: with the operator's, anyone could enter the operator's private models.
    """
    what = f"{model} with its adapter" if adapter_bytes else model
    too_large = BadInput(f"{what} is larger than {describe_size(limits.bundle_bytes)}, which is the limit.")
    room, files_left = limits.bundle_bytes - adapter_bytes, limits.bundle_files

    def fetch(sizes: Mapping[str, int]) -> None:
        nonlocal room, files_left
        if (files_left := files_left - len(sizes)) < 0:
            raise BadInput(f"{model} has more than {limits.bundle_files:,} files, which is the limit.")
        if sum(sizes.values()) > room:
            raise too_large
        for name in sizes:
            observer.log(f"Fetching {name}\n")
            with hub.stream("GET", f"/{model}/resolve/{listing.commit}/{name}") as reply:
                # A mirror may list no sizes, so the headers and the bytes are counted too.
                promised = int(reply.raise_for_status().headers.get("content-length", 0))
                if promised > room:
                    raise too_large
                require_space(target, promised)
                with (target / name).open("wb") as copy:
                    for chunk in reply.iter_bytes(MIB):
                        observer.stop_if_cancelled()
                        if (room := room - len(chunk)) < 0:
                            raise too_large
                        copy.write(chunk)

    with hub_client(model, revision) as hub:
        listing = _list(hub, model, revision or "main")
        sizes, adapter = listing.sizes, is_adapter(listing.sizes, base)
        if adapter and adapter_bytes:
            raise BadInput(f"The base, {model}, is itself an adapter. Merge the two, or name a whole model as base.")
        try:
            require_safetensors(sizes, base)
        except BadInput as bad:
            raise BadInput([replace(each, where=f"in {model}") for each in bad.problems]) from None
        if not (adapter or CONFIG in sizes):
            raise BadInput(f"{model} has no {CONFIG}, so it is not a model that transformers loads.")
        target.mkdir()
        fetch({name: sizes[name] for name in filter(_BESIDE_WEIGHTS.fullmatch, sizes)})
        listed = replace(folder_contents(target), files=frozenset(map(PurePosixPath, sizes)))
        fetch({name: sizes[name] for name in ([ADAPTER_WEIGHTS] if adapter else weight_files(listed, PurePosixPath()))})
    share(target)
    return listing.commit


@contextmanager
def hub_client(name: str, revision: str, kind: str = "model") -> Iterator[httpx.Client]:
    endpoint = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
    try:
        with httpx.Client(base_url=endpoint, follow_redirects=True, timeout=60) as client:
            yield client
    except httpx.HTTPError as problem:
        if isinstance(problem, httpx.HTTPStatusError) and problem.response.status_code in (401, 403, 404):
            at = f" at the revision {revision}" if revision else ""
            raise BadInput(
                f"The hub has no public {kind} {name}{at}. Check the name, or upload a private or gated {kind}'s files."
            ) from problem
        raise Unavailable(f"The {kind} hub cannot be reached from here ({type(problem).__name__}).") from problem


def _list(hub: httpx.Client, model: str, revision: str) -> _Listing:
    reply = hub.get(f"/api/models/{model}/revision/{quote(revision, safe='')}", params={"blobs": "true"})
    try:
        about = reply.raise_for_status().json()
        commit, sizes = about["sha"], {file["rfilename"]: file.get("size") or 0 for file in about["siblings"]}
    except (ValueError, LookupError, TypeError) as problem:
        raise Unavailable("The model hub's answer cannot be read. Check HF_ENDPOINT.") from problem
    return _Listing(commit, sizes)
