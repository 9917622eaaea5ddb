import json
import os
import shutil
import socket
import subprocess
import sys

import pytest

from grading.judge.cases import Case
from grading.judge.loading import load_judge
from grading.problems import Unavailable
from tests.needs import ROOT, need_hub_model, need_models


@pytest.fixture
def copy(tiny_judge_folder, tmp_path):
    return shutil.copytree(tiny_judge_folder, tmp_path / "copy")


def python(code, **env):
    done = subprocess.run(
        [sys.executable, "-c", f"from grading.judge.loading import *\n{code}"],
        env=os.environ | {"PYTHONPATH": str(ROOT)} | env,
        capture_output=True,
        text=True,
        timeout=120,
    )
    return done.stdout + done.stderr


def rewrite_weights(folder, change):
    from safetensors.torch import load, save

    path = folder / "model.safetensors"
    changed = save(change(load(path.read_bytes())))
    path.unlink()
    path.write_bytes(changed)


def rewrite_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_importing_loads_no_torch():
    assert python("import sys; print('torch' in sys.modules)") == "False\n"


def test_a_judge_is_loaded_once(tiny_judge_folder):
    assert load_judge(tiny_judge_folder) is load_judge(str(tiny_judge_folder))


def test_the_same_weights_pickled_in_another_folder_have_the_same_signature(tiny, copy):
    import torch
    from safetensors.torch import load_file

    torch.save(load_file(copy / "model.safetensors"), copy / "pytorch_model.bin")
    (copy / "model.safetensors").unlink()
    assert load_judge(copy).signature == tiny.signature


def test_new_weights_in_the_same_folder_make_a_new_judge(copy):
    before = load_judge(copy).signature
    rewrite_weights(copy, lambda weights: weights | {"classifier.bias": weights["classifier.bias"] + 1e-3})
    assert load_judge(copy).signature != before


def test_the_tokenizer_is_in_the_signature(tiny, copy):
    rewrite_json(copy / "tokenizer_config.json", do_lower_case=False)
    assert load_judge(copy).signature != tiny.signature


def drop_head(folder):
    rewrite_weights(folder, lambda weights: {key: value for key, value in weights.items() if "classifier" not in key})


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (shutil.rmtree, 'no folder "copy"'),
        (drop_head, "no trained classification head"),
        (lambda folder: (folder / "config.json").unlink(), "no config.json"),
        (lambda folder: (folder / "config.json").write_text("{"), "settings of"),
        (lambda folder: rewrite_json(folder / "config.json", id2label=dict(enumerate("abc"))), "not a two-class"),
        (lambda folder: (folder / "model.safetensors").unlink(), "no model.safetensors"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut short"), "weights of"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer"),
    ],
)
def test_a_folder_that_is_no_judge_is_refused_in_words_without_its_path(copy, damage, reason):
    damage(copy)
    with pytest.raises(Unavailable, match=reason) as refusal:
        load_judge(copy)
    assert str(copy.parent) not in str(refusal.value)


def test_a_failure_is_not_remembered(tiny, copy):
    (copy / "config.json").rename(copy / "later")
    with pytest.raises(Unavailable):
        load_judge(copy)
    (copy / "later").rename(copy / "config.json")
    assert load_judge(copy).signature == tiny.signature


def test_pickled_weights_run_no_code(copy):
    import torch

    class Marker:
        def __reduce__(self):
            return os.mkdir, (str(copy / "ran"),)

    (copy / "model.safetensors").unlink()
    torch.save({"classifier.bias": Marker()}, copy / "pytorch_model.bin")
    with pytest.raises(Unavailable, match="need code of their own"):
        load_judge(copy)
    assert not (copy / "ran").exists()


def test_the_missing_extra_is_named():
    assert 'pip install ".[models]"' in python("import sys; sys.modules['torch'] = None; load_judge('a/b')")


def test_a_hub_that_never_answers_is_given_up(tmp_path, monkeypatch):
    need_models()
    # A folder of the same name that holds no model changes nothing.
    (tmp_path / "owner/model").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        said = python(
            "import grading.judge.bem.checkpoints as c; c.HUB_TIMEOUT_SECONDS = 0.2; load_judge('owner/model')",
            HF_ENDPOINT=f"http://127.0.0.1:{silent.getsockname()[1]}",
            HF_HOME=str(tmp_path),
            NO_PROXY="127.0.0.1",
            no_proxy="127.0.0.1",
        )
    assert '"owner/model" could not be downloaded: the model hub cannot be reached' in said


@pytest.mark.slow
def test_a_hub_model_is_loaded_by_name():
    # A sentiment model: two classes, and class 1 is for kind words.
    name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    need_hub_model(name)
    judge = load_judge(name)
    assert judge.signature.startswith(f"judge:{name}|weights:")
    cases = [Case("how was it", ("the film",), said) for said in ("wonderful, I loved it", "dull and dreadful")]
    assert judge.verdicts(cases) == [True, False]
