"""From a bundle to what will be run: its kind, its folder and its command."""

import importlib.util
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from grading.bundles.adapters import ADAPTER_FOLDER, Adapter, find_adapter
from grading.bundles.architectures import NEEDS_MODELS, TransformersMissing
from grading.bundles.checkpoints import check_for_task, runner_settings
from grading.bundles.contents import ADAPTER_CONFIG, Contents, folder_contents, look_into, unpack
from grading.bundles.hub import fetch_model
from grading.bundles.index import require_pip
from grading.bundles.manifest import MANIFEST, Manifest, read_manifest
from grading.bundles.packages import Supply, pinned
from grading.bundles.questions import Task
from grading.bundles.requirements import REQUIREMENTS, own_wheels, read_requirements
from grading.limits import DEFAULT_LIMITS, Limits
from grading.problems import BadInput, Unavailable, error, lacks_extra
from grading.sandbox.jobs import UNOBSERVED, Observer


@dataclass(frozen=True)
class Terms:
    """What a track asks of a bundle. `track` is the name that `[tracks.NAME]` matches."""

    task: Task
    track: str = ""
    limits: Limits = DEFAULT_LIMITS
    hub_models: bool = True
    supply: Supply = field(default_factory=Supply)


@dataclass(frozen=True)
class Plan:
    """Nothing here comes from a run, so all of it may be shown.

    The settings of a hub model or an adapter wait until the model is fetched. So does the one setting of code:
    "packages", with their versions. `device` waits until it is about to run.
    """

    kind: Literal["checkpoint", "hub", "code", "api", "ingested"]
    manifest: Manifest
    settings: Mapping[str, Any] = field(default_factory=dict)
    wheels: bool = False
    requirements: tuple[str, ...] = ()
    device: str = ""


@dataclass(frozen=True)
class Prepared:
    plan: Plan
    folder: Path
    command: tuple[str, ...]
    packages: Path | None = None


def check_bundle(path: Path, terms: Terms) -> Plan | None:
    """Raises `BadInput` for what can be seen without unpacking. None means that the checks are left to `prepare`."""
    contents = look_into(path, terms.limits)
    # The web's machine may lack transformers.
    with suppress(TransformersMissing):
        return _plan(contents, terms) if contents else None
    return None


def prepare(
    path: Path,
    workspace: Path,
    terms: Terms,
    observer: Observer = UNOBSERVED,
    commit: str = "",
    pins: Sequence[str] | None = None,
    base_commit: str = "",
) -> Prepared:
    """Unpack or fetch into `workspace`. Give the commits and `pins` of an earlier run to get the same again."""
    folder = unpack(path, workspace / "bundle", terms.limits, observer)
    plan = _plan(folder_contents(folder), terms, with_requirements=pins is None)
    if plan.kind == "code":
        if plan.wheels:
            require_pip()
        if pins := pins or pinned(plan.requirements, terms.supply, observer):
            plan = replace(plan, settings={"packages": list(pins)})
        return Prepared(plan, folder, plan.manifest.command)
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        raise Unavailable(NEEDS_MODELS)
    named = plan.manifest
    if plan.kind == "hub":
        folder = workspace / "model"
        commit = fetch_model(named.model, commit or named.revision, folder, terms.limits, observer, named.base)
        named = replace(named, revision=commit)
    adapter, folder = find_adapter(folder_contents(folder), named), folder / named.folder
    based = {}
    if adapter:
        folder, own = workspace / "base", folder
        based = _put_on_base(own, replace(adapter, revision=base_commit or adapter.revision), folder, terms, observer)
    settings = runner_settings(folder_contents(folder), "", named.settings, terms.task, adapter) | based
    # transformers would apply an adapter that it found there, even a pickled one.
    if (stray := folder / ADAPTER_CONFIG).is_file():
        stray.unlink()
    # -P keeps the checkpoint's folder off the import path, where a torch.py of its own would run.
    runner = ("python", "-P", "-m", "grading.bundles.runners", terms.task.scorer, _as_argument(settings))
    return Prepared(replace(plan, manifest=named, settings=settings), folder, (*runner, ".", "{input}", "{output}"))


def _put_on_base(own: Path, adapter: Adapter, target: Path, terms: Terms, observer: Observer) -> dict[str, str]:
    """Fetch the base into `target`, move the adapter's `own` folder in there, and give the settings to add."""
    if not importlib.util.find_spec("peft"):
        raise Unavailable(f"Running an adapter needs peft. {lacks_extra('models')}")
    size = sum(file.stat().st_size for file in own.iterdir() if file.is_file())
    try:
        commit = fetch_model(adapter.base, adapter.revision, target, terms.limits, observer, adapter_bytes=size)
    except BadInput as bad:
        advice = f'The adapter\'s base is {adapter.base}. To name another, write base = "owner/name" in {MANIFEST}.'
        raise BadInput([*bad.problems, error(advice)]) from None
    own.rename(target / ADAPTER_FOLDER)
    return {"base": adapter.base, "base_revision": commit}


def _as_argument(settings: Mapping[str, Any]) -> str:
    """JSON in which a prompt's own "{input}" is not taken for the command's."""
    return json.dumps(settings).replace("{input}", r"\u007binput}").replace("{output}", r"\u007boutput}")


def requirements_of(contents: Contents, supply: Supply) -> tuple[str, ...]:
    if PurePosixPath(REQUIREMENTS) in contents.files - contents.descriptions.keys():
        raise BadInput(f"{REQUIREMENTS} is larger than 1 MiB.")
    text = contents.descriptions.get(PurePosixPath(REQUIREMENTS), b"")
    if wanted := read_requirements(text, own_wheels(contents.files)):
        supply.require()
    return wanted


def _plan(contents: Contents, terms: Terms, *, with_requirements: bool = True) -> Plan:
    if not contents.files:
        raise BadInput("The bundle is empty.")
    if PurePosixPath(MANIFEST) in contents.files - contents.descriptions.keys():
        raise BadInput(f"{MANIFEST} is larger than 1 MiB.")
    manifest = read_manifest(contents.descriptions.get(PurePosixPath(MANIFEST), b""), terms.track)
    if manifest.command:
        _check_script(manifest.command, contents)
        wanted = requirements_of(contents, terms.supply) if with_requirements else ()
        return Plan("code", manifest, wheels=bool(own_wheels(contents.files)), requirements=wanted)
    check_for_task(manifest.settings, terms.task)
    if not (manifest.model or find_adapter(contents, manifest)):
        return Plan("checkpoint", manifest, runner_settings(contents, manifest.folder, manifest.settings, terms.task))
    if not terms.hub_models:
        advice = "Download the model" if manifest.model else "Merge the adapter into its base"
        raise BadInput(f"This site does not fetch models from the hub. {advice}, and upload its files.")
    return Plan("hub" if manifest.model else "checkpoint", manifest)


def _check_script(command: tuple[str, ...], contents: Contents) -> None:
    """Catches the commonest slip before it costs a place in the queue."""
    script = PurePosixPath(next((word for word in command[:2] if word.endswith((".py", ".sh"))), "/"))
    if not script.is_absolute() and " " not in str(script) and script not in contents.files:
        raise BadInput(error(f"The command runs {json.dumps(str(script))}, which is not there.", f"in {MANIFEST}"))
