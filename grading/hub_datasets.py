"""A dataset by its name on the Hugging Face hub, fetched at one commit. No token is sent."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from shutil import copyfileobj
from typing import IO, Any
from urllib.parse import quote as escaped

from grading.bundles.hub import hub_client
from grading.limits import DEFAULT_LIMITS, MIB, Limits, describe_size
from grading.problems import BadInput, Unavailable
from grading.reading.archives import members
from grading.reading.report import examples, quote

FORM = "hf://datasets/OWNER/NAME[@REVISION][/FOLDER or /FILE]"
SPLITS = {"test": ("test",), "dev": ("validation", "valid", "val", "dev")}
_ADDRESS = re.compile(r"(?:hf:/+datasets/)?(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w.%-]*))?(?:/(.*))?", re.ASCII)
_DATA = re.compile(r"\.(parquet|jsonl|json|csv|tsv|xlsx)(\.gz)?$")
_SHARD = re.compile(r"-\d+-of-\d+(-\w+)?(?=\.(parquet|jsonl))|(?<=/)\d+(?=\.parquet)")


@dataclass(frozen=True)
class HubAddress:
    name: str
    revision: str
    path: str

    @classmethod
    def of(cls, typed: str) -> "HubAddress":
        if not (match := _ADDRESS.fullmatch(typed.strip())):
            raise BadInput(f"{quote(typed)} is not a dataset's name on the hub. Write it as {FORM}.")
        return cls(match[1], match[2] or "", (match[3] or "").strip("/"))

    def __str__(self) -> str:
        at = f"@{self.revision}" if self.revision else ""
        return f"hf://datasets/{self.name}{at}/{self.path}".rstrip("/")


def fetch_dataset(typed: str, target: Path, split: str = "test", limits: Limits = DEFAULT_LIMITS) -> HubAddress:
    """Write the split's rows to `target`, and return the address pinned to the commit that was fetched."""
    address = HubAddress.of(typed)
    with hub_client(address.name, address.revision, "dataset") as hub:
        reply = hub.get(f"/api/datasets/{address.name}/revision/{address.revision or 'main'}").raise_for_status()
        try:
            commit, listed = str(reply.json()["sha"]), [str(file["rfilename"]) for file in reply.json()["siblings"]]
        except (ValueError, LookupError, TypeError) as problem:
            raise Unavailable("The hub's answer cannot be read. Check HF_ENDPOINT.") from problem
        shards = _files_of(address, listed, split)
        routes = [f"/datasets/{address.name}/resolve/{escaped(commit, safe='')}/{escaped(name)}" for name in shards]
        with target.open("wb") as out:
            if len(routes) == 1:
                _download(hub, routes[0], out, limits)
            else:
                _join(hub, routes, target.with_suffix(".shard"), out, limits)
    return HubAddress(address.name, commit, address.path)


def _files_of(address: HubAddress, listed: list[str], split: str) -> list[str]:
    """One file, or the shards of one."""
    if address.path in listed:
        return [address.path]
    data = [name for name in sorted(listed) if _DATA.search(name) and PurePosixPath(name).is_relative_to(address.path)]
    own = [name for name in data if set(re.split(r"[\W\d_]+", name.lower())) & set(SPLITS[split])]
    wholes = list(dict.fromkeys(_SHARD.sub("", name) for name in own))
    if len(wholes) != 1:
        has = f"{len(wholes)} {split} sets" if own else f"no {split} set"
        found = f" It has {examples(own or data)}." if data else ""
        raise BadInput(f"{address} holds {has}.{found} Add the folder or file to its name.")
    return own


def _download(hub: Any, route: str, out: IO[bytes], limits: Limits) -> None:
    with hub.stream("GET", route) as reply:
        for chunk in reply.raise_for_status().iter_bytes(MIB):
            out.write(chunk)
            _check_size(out, limits)


def _join(hub: Any, routes: list[str], shard: Path, out: IO[bytes], limits: Limits) -> None:
    for route in routes:
        with shard.open("wb") as copy:
            _download(hub, route, copy, limits)
        for member in members(shard, limits.dataset_bytes, limits):
            copyfileobj(member.content, out)
            out.write(b"\n")
            _check_size(out, limits)
    shard.unlink()


def _check_size(out: IO[bytes], limits: Limits) -> None:
    if out.tell() > limits.dataset_bytes:
        raise BadInput(f"The dataset is over the limit of {describe_size(limits.dataset_bytes)}.")
