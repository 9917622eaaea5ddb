"""What kind of model a config.json describes, by transformers' own tables."""

import ast
import importlib.util
import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from grading.bundles.contents import CONFIG
from grading.problems import BadInput, Unavailable, error, lacks_extra

NEEDS_MODELS = f"Running a checkpoint needs torch and transformers. {lacks_extra('models')}"
HEAD_NAMES = {
    "multiple_choice": "a multiple-choice head (AutoModelForMultipleChoice)",
    "span": "a span head (AutoModelForQuestionAnswering)",
    "causal": "a causal language model (AutoModelForCausalLM)",
    "seq2seq": "a sequence-to-sequence model (AutoModelForSeq2SeqLM)",
}
_TABLES = {
    "multiple_choice": ("MULTIPLE_CHOICE",),
    "span": ("QUESTION_ANSWERING",),
    # A model that also takes pictures or sound is a causal one when it is given only text.
    "causal": ("CAUSAL_LM", "IMAGE_TEXT_TO_TEXT", "MULTIMODAL_LM"),
    "seq2seq": ("SEQ_TO_SEQ_CAUSAL_LM",),
}
_ENDINGS = {
    "multiple_choice": ("ForMultipleChoice",),
    "span": ("ForQuestionAnswering",),
    "causal": ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration"),
    "seq2seq": (),
}


class TransformersMissing(Unavailable):
    """A checkpoint cannot be checked on this machine."""


@cache
def classes_for(head: str) -> frozenset[tuple[str, str]]:
    """Pairs of a `model_type` and its class. They are read from the source, since importing it would load torch."""
    if not (spec := importlib.util.find_spec("transformers")):
        raise TransformersMissing(NEEDS_MODELS)
    source = Path(spec.origin or "").with_name("models").joinpath("auto", "modeling_auto.py").read_text("utf-8")
    names = "|".join(_TABLES[head])
    tables = re.findall(rf"^MODEL_FOR_(?:{names})_MAPPING_NAMES = .*?^\)", source, re.MULTILINE | re.DOTALL)
    pairs = (node for table in tables for node in ast.walk(ast.parse(table)) if isinstance(node, ast.Tuple))
    return frozenset(map(ast.literal_eval, pairs))


def head_of(config: Mapping[str, Any], wanted: tuple[str, ...]) -> str:
    """Raises `BadInput` unless it is one of `wanted`, and transformers has the code for it."""
    listed, kind = config.get("architectures"), config.get("model_type")
    name = listed[0] if isinstance(listed, list) and listed and isinstance(listed[0], str) else ""
    head = next((head for head in _TABLES if name.endswith(_ENDINGS[head]) or _has(head, name)), "")
    if head in ("", "causal", "seq2seq"):
        # An old config.json may lack is_encoder_decoder, and then its class decides.
        if config.get("is_encoder_decoder", _has("seq2seq", name) and not _has("causal", name)):
            head = "seq2seq"
        elif head:
            head = "causal"
    built_in = any(kind == each for other in ([head] if head else _TABLES) for each, _ in classes_for(other))
    if config.get("auto_map") and not built_in:
        message = "auto_map asks for the model's own code, and transformers has none to use in its place."
        raise BadInput(error(f"{message} Submit it as a code bundle.", f"in {CONFIG}"))
    if head not in wanted:
        found = f"is a {json.dumps(name[:80])[1:-1]}" if name else f"names no architecture in {CONFIG}"
        raise BadInput(
            f"The checkpoint {found}, and this track needs {' or '.join(map(HEAD_NAMES.__getitem__, wanted))}."
        )
    if kind and not built_in:
        message = f"The site's transformers cannot load the model_type {json.dumps(kind)[:80]} as {HEAD_NAMES[head]}."
        raise BadInput(error(f"{message} Submit it as a code bundle.", f"in {CONFIG}"))
    return head


def _has(head: str, name: str) -> bool:
    return any(name == each for _, each in classes_for(head))
