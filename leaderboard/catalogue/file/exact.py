"""A set in Proctor's own form, for one that its task's format cannot hold exactly. Nothing here needs a site."""

import json
import tempfile
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from grading.datasets import FORMAT, Dataset, Item
from grading.limits import Limits, describe_size
from grading.problems import BadInput
from grading.scorers.base import Scorer
from grading.scorers.files import dataset_in

ENDING = ".proctor.jsonl"
_ITEM = TypeAdapter(tuple[str, dict[str, Any], dict[str, Any], str, dict[str, str], dict[str, Any]])
_ABOUT, _NAMES = TypeAdapter(dict[str, Any]), TypeAdapter(list[str])


def about_of(path: Path) -> dict[str, Any]:
    with path.open("rb") as lines:
        header = json.loads(lines.readline())
    if header["format"] != FORMAT:
        raise ValueError("it is from a newer Proctor")
    about = _ABOUT.validate_python(header["about"])
    _NAMES.validate_python(about.get("slices", []) + about.get("hidden_slices", []))
    return about


def load_exact(path: Path) -> Dataset:
    with path.open("rb") as lines:
        items = (Item(*_ITEM.validate_json(line)) for line in islice(lines, 1, None) if line.strip())
        return Dataset(tuple(items), about_of(path))


def read_exact(scorer: Scorer, path: Path, limits: Limits) -> Dataset:
    """The set is written in the task's format and read back, so that it meets the checks that any upload does."""
    if path.stat().st_size > limits.dataset_bytes:
        raise BadInput(f"The file is larger than {describe_size(limits.dataset_bytes)}, which is the limit.")
    with tempfile.TemporaryDirectory() as folder:
        try:
            dataset = load_exact(path)
            dataset.digest()
            with (written := Path(folder, f"set{scorer.suffix}")).open("wb") as out:
                scorer.write_dataset(dataset, out)
            checked = dataset_in(scorer, written, (), limits).dataset
            shown = [{each.id: scorer.explain(each, None).expected for each in one.items} for one in (dataset, checked)]
            if shown[0] != shown[1] or len(checked) != len(dataset):
                raise ValueError("its ids or labels are not as the task reads them")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as fault:
            reason = str(fault).splitlines()[0][:200]
            raise BadInput(f"This is not a set of this task as `proctor pull` writes one: {reason}.") from None
    return dataset
