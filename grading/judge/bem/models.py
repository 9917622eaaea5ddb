"""Reading a checkpoint's model and tokenizer, and checking that they make a judge."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from grading.judge.bem.checkpoints import Checkpoint
from grading.judge.bem.classifier import TorchClassifier
from grading.judge.bem.encoding import ENCODING_VERSION, THREE_SEGMENTS, Encoder
from grading.judge.bem.judging import THRESHOLD, Judge
from grading.problems import Unavailable

MAX_TOKENS = 512
# What changes a model's output without changing a weight.
_BEHAVIOUR = ("model_type", "num_attention_heads", "hidden_act", "layer_norm_eps")
_CLASSES = {0: "not equivalent", 1: "equivalent"}
_OWN_FILES_ONLY = {"local_files_only": True, "trust_remote_code": False}


def read_judge(checkpoint: Checkpoint) -> Judge:
    """Raises `Unavailable`."""
    remedy = 'Name a trained judge, or make one from it with "proctor judge train".'
    with _reading(checkpoint, "settings"):
        config = AutoConfig.from_pretrained(checkpoint.folder, **_OWN_FILES_ONLY)
    if config.num_labels != 2:
        raise Unavailable(f'"{checkpoint.name}" is not a two-class model: it has {config.num_labels}. {remedy}')
    model, missing = read_model(checkpoint)
    if missing:
        raise Unavailable(f'"{checkpoint.name}" has no trained classification head. {remedy}')
    encoder = make_encoder(read_tokenizer(checkpoint, model), model)
    signature = (
        f"judge:{_name(checkpoint, config)}|weights:{_weights_hash(model)[:16]}|tokenizer:{encoder.fingerprint()[:8]}"
        f"|threshold:{THRESHOLD}|encoding:{encoder.version}"
    )
    return Judge(signature, encoder, TorchClassifier(model, sample=encoder.sample()))


def read_base(checkpoint: Checkpoint, seed: int) -> Any:
    """A model to train, with a new head unless it has one of two classes."""
    torch.manual_seed(seed)
    model, missing = read_model(
        checkpoint,
        id2label=_CLASSES,
        label2id={name: index for index, name in _CLASSES.items()},
        ignore_mismatched_sizes=True,
        # On a CPU, fused attention's backward pass takes as long as all the rest of a step.
        attn_implementation="eager",
    )
    if any("embeddings" in name for name in missing):
        raise Unavailable(f'The weights of "{checkpoint.name}" are not those of the encoder that its settings name.')
    return model


def read_model(checkpoint: Checkpoint, **settings: Any) -> tuple[Any, set[str]]:
    """The model in float32, and the names of the weights that the checkpoint lacks and that are therefore random."""
    with _reading(checkpoint, "weights"):
        model, found = AutoModelForSequenceClassification.from_pretrained(
            checkpoint.folder,
            dtype=torch.float32,
            weights_only=True,
            output_loading_info=True,
            **_OWN_FILES_ONLY,
            **settings,
        )
    return model.eval(), set(found["missing_keys"])


def read_tokenizer(checkpoint: Checkpoint, model: Any) -> Any:
    with _reading(checkpoint, "tokenizer"):
        tokenizer = AutoTokenizer.from_pretrained(checkpoint.folder, **_OWN_FILES_ONLY)
    # Without its files, transformers makes a tokenizer that knows only the special tokens.
    if not len(tokenizer.all_special_ids) < len(tokenizer) <= model.get_input_embeddings().num_embeddings:
        raise Unavailable(f'"{checkpoint.name}" lacks its tokenizer. Save the one it was trained with beside it.')
    if None in (tokenizer.cls_token_id, tokenizer.sep_token_id) or not hasattr(tokenizer, "backend_tokenizer"):
        raise Unavailable(f'"{checkpoint.name}" is not like BERT: it needs a fast tokenizer with [CLS] and [SEP].')
    return tokenizer


def make_encoder(tokenizer: Any, model: Any) -> Encoder:
    # RoBERTa and MPNet count positions from after the padding token's id.
    unused = getattr(getattr(model.base_model, "embeddings", None), "padding_idx", -1) + 1
    longest = min(MAX_TOKENS, getattr(model.config, "max_position_embeddings", MAX_TOKENS) - unused)
    return Encoder(tokenizer, longest, _encoding(model.config))


def _encoding(config: Any) -> int:
    """`judge_encoding` if the checkpoint states it, or else what it was most likely trained with."""
    types = getattr(config, "type_vocab_size", 0)
    # Release 0.1 trained with two segments whatever its base, and left only these marks.
    trained_with_two = hasattr(config, "judge_name") and config.id2label == _CLASSES
    likely = THREE_SEGMENTS if types == 3 and not trained_with_two else ENCODING_VERSION
    version = getattr(config, "judge_encoding", likely)
    if type(version) is not int or version not in (ENCODING_VERSION, THREE_SEGMENTS if types >= 3 else None):
        raise Unavailable('"judge_encoding" in config.json must be 1, or 2 for a model with three segment types.')
    return version


@contextmanager
def quietly() -> Iterator[None]:
    """Without transformers' own progress bars and reports, which our messages replace."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


@contextmanager
def _reading(checkpoint: Checkpoint, part: str) -> Iterator[None]:
    try:
        with quietly():
            yield
    except Exception as error:  # Each file format has errors of its own, and their messages hold paths.
        raise Unavailable(
            f'The {part} of "{checkpoint.name}" cannot be read: the files are damaged, need code of their own, or are '
            "not those of a text classifier. Copy or download the model again, or name another."
        ) from error


def _name(checkpoint: Checkpoint, config: Any) -> str:
    """Never a folder's name, since a judge that is moved is the same judge."""
    name = getattr(config, "judge_name", None) or (checkpoint.name if checkpoint.from_hub else "local")
    return re.sub(r"[^\w./-]+", "-", str(name))[:96]


def _weights_hash(model: Any) -> str:
    """Of the values, so that the same weights in another file format hash alike."""
    digest = hashlib.sha256(json.dumps([getattr(model.config, key, None) for key in _BEHAVIOUR]).encode())
    for name, weight in sorted(model.named_parameters()):
        digest.update(name.encode())
        digest.update(weight.detach().contiguous().numpy())
    return digest.hexdigest()
