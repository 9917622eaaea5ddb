import json

import pytest

from grading.bundles import architectures
from grading.bundles.pace import projected_seconds
from grading.bundles.plans import Terms, check_bundle
from grading.bundles.questions import Task
from grading.problems import BadInput, Unavailable
from tests.bundles import COMMAND, zip_of
from tests.needs import need_models

EXAMS = Task("exams", ("multiple_choice", "causal"))
SQUAD = Task("expmrc", ("span",))


def checkpoint(architecture="BertForMultipleChoice", folder="", **config):
    config = json.dumps({"architectures": [architecture], **config})
    return {f"{folder}config.json": config, f"{folder}model.safetensors": "", f"{folder}tokenizer.json": "{}"}


def sharded(*shards, present=True):
    files = checkpoint() | dict.fromkeys(shards * present, "")
    del files["model.safetensors"]
    return files | {"model.safetensors.index.json": json.dumps({"weight_map": dict(enumerate(shards))})}


@pytest.fixture
def plan(tmp_path):
    need_models()
    return lambda files, task=EXAMS, **terms: check_bundle(zip_of(tmp_path / "b", files), Terms(task, **terms))


def test_a_checkpoint_needs_no_manifest_and_every_setting_is_recorded(plan):
    found = plan(checkpoint("XLMRobertaForMultipleChoice", max_position_embeddings=258))
    assert found.kind == "checkpoint"
    assert found.settings == {"head": "multiple_choice", "paragraphs": "ignore", "max_length": 256, "batch_size": 16}


@pytest.mark.parametrize(
    ("name", "config", "head"),
    [
        ("Gemma3ForConditionalGeneration", {"model_type": "gemma3"}, "causal"),
        ("Mistral3ForConditionalGeneration", {"model_type": "mistral3"}, "causal"),
        ("VoxtralForConditionalGeneration", {"model_type": "voxtral"}, "causal"),
        ("Phi3ForCausalLM", {"model_type": "phi3", "auto_map": {"AutoModelForCausalLM": "own.Phi3"}}, "causal"),
        ("BartForCausalLM", {"model_type": "bart", "is_encoder_decoder": False}, "causal"),
        ("BartForConditionalGeneration", {"model_type": "bart"}, "seq2seq"),
        ("T5WithLMHeadModel", {"model_type": "t5", "is_encoder_decoder": True}, "seq2seq"),
        ("T5Gemma2ForConditionalGeneration", {"model_type": "t5gemma2", "is_encoder_decoder": True}, "seq2seq"),
        ("XLNetForQuestionAnsweringSimple", {"model_type": "xlnet"}, "span"),
    ],
)
def test_the_head_is_the_one_that_transformers_has_for_the_model(plan, name, config, head):
    assert plan(checkpoint(name, **config), Task("squad", ("span", "seq2seq", "causal"))).settings["head"] == head


def test_a_thinking_budget_adds_to_the_length_that_the_texts_part_of_a_model_allows(plan):
    def settings(positions):
        files = checkpoint("Gemma3ForConditionalGeneration", text_config={"max_position_embeddings": positions})
        return plan(files | {"bundle.toml": "thinking_tokens = 1000"}).settings

    assert [settings(positions)["max_length"] for positions in (2400, 8192)] == [2400, 3048]
    assert "{choices}" in settings(8192)["prompt"]
    with pytest.raises(BadInput, match="thinking_tokens plus max_answer_tokens leaves no room"):
        settings(1024)


def test_where_transformers_is_not_installed_the_check_is_left_to_the_worker(plan, monkeypatch):
    monkeypatch.setattr(architectures, "classes_for", architectures.classes_for.__wrapped__)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    assert plan(checkpoint()) is None


def test_a_task_that_is_not_installed_is_not_passed_over_in_silence(plan):
    with pytest.raises(Unavailable, match="uninstalled"):
        plan(checkpoint(), Task("uninstalled", EXAMS.heads))


def test_one_bundle_serves_several_tracks_by_their_tables(plan):
    manifest = f'{COMMAND}[tracks.squad]\nfolder = "en"\nstride = 64\n[tracks.c3]\nmodel = "a/b"'
    files = {"bundle.toml": manifest, "predict.py": "", **checkpoint("BertForQuestionAnswering", "en/")}
    assert plan(files, SQUAD, track="squad").settings["stride"] == 64
    assert [plan(files, track=track).kind for track in ("c3", "race")] == ["hub", "code"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_from_notepad_is_read(plan, encoding):
    assert plan({"bundle.toml": '# é\r\nmodel = "a/b"\r\n'.encode(encoding)}).manifest.model == "a/b"


def test_per_choice_needs_a_track_with_paragraphs(plan):
    files = {"bundle.toml": 'model = "a/b"\nparagraphs = "per_choice"'}
    assert plan(files, Task("exams", EXAMS.heads, has_paragraphs=True)).kind == "hub"
    with pytest.raises(BadInput, match="this track has none"):
        plan(files)


def test_an_operator_can_turn_hub_models_off(plan):
    with pytest.raises(BadInput, match="does not fetch"):
        plan({"bundle.toml": 'model = "a/b"'}, hub_models=False)


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("model = a/b", "straight quotes"),
        ('modle = "a/b"', "Did you mean model"),
        ('model = "../../api"', "hub model's name"),
        ('model = "a/b"\nrevision = "../x"', "a branch"),
        ('command = "python predict.py"', "a list of words"),
        ('command = ["python", "predict.py"]', "where to write"),
        ('command = ["python", "gone.py", "{output}"]', '"gone.py", which is not there'),
        (f"{COMMAND}batch_size = 2", "batch_size would do nothing"),
        ("batch_size = true", "whole number"),
        ('prompt = "{question}"', "prompt does nothing for a multiple-choice head"),
        ("thinking_tokens = 64", "thinking_tokens does nothing for a multiple-choice head"),
        ("thinking_tokens = 64\nchat_template = false", "only with its chat template"),
        ('base = "a/b"', "there is no adapter_config.json"),
        ("max_length = 1024", "at most 512"),
        ('folder = "../up"', "inside the bundle"),
        ("[tracks.x]\nshots = 3", r"under \[tracks.x\]: shots must be"),
        ("tracks = 1", "a table of its own"),
    ],
)
def test_a_faulty_manifest_is_refused_with_the_cause(plan, manifest, message):
    with pytest.raises(BadInput, match=message):
        plan({"bundle.toml": manifest, "predict.py": "", **checkpoint(max_position_embeddings=512)})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"config.json": "{}", "pytorch_model.bin": ""}, "pickle can run code"),
        (checkpoint(auto_map={"AutoModel": "mine.Model"}), "own code"),
        (checkpoint("MineForCausalLM", model_type="mine", auto_map={"AutoConfig": "a.B"}), "own code"),
        (checkpoint("LlamaForMultipleChoice", model_type="llama", auto_map={"AutoConfig": "a.B"}), "own code"),
        (checkpoint("MineForCausalLM", model_type="mine"), 'cannot load the model_type "mine" as a causal'),
        (checkpoint(transformers_weights="adapter_model.bin"), "is not followed"),
        (sharded("a.safetensors", "b.bin"), '"b.bin", which is not a safetensors file'),
        (sharded("../a.safetensors", present=False), "not a safetensors file beside it"),
        (sharded("a.safetensors", present=False), '"a.safetensors", which is not there'),
        ({"config.json": "{}", "model-00001-of-00002.safetensors": ""}, "to list its shards"),
        ({"config.json": "{}", "model.safetensors": "", "qwen.tiktoken": ""}, "no tokenizer"),
        (checkpoint("BertForMaskedLM"), "is a BertForMaskedLM, and this track needs a multiple-choice head"),
        ({"config.json": "{}", "model.safetensors": ""}, "no tokenizer"),
        (checkpoint() | {"config.json": "[1"}, "not valid JSON"),
        ({"predict.py": ""}, "give a command"),
        ({}, "empty"),
    ],
)
def test_a_checkpoint_that_cannot_be_run_safely_is_refused(plan, files, message):
    with pytest.raises(BadInput, match=message):
        plan(files)


def test_a_slow_start_is_not_taken_for_a_slow_pace():
    assert projected_seconds(10, 5, 100, lambda: pytest.fail("There was no need to time the start.")) == 50
    assert projected_seconds(10, 20, 100, lambda: 6) == 29
    assert projected_seconds(10, 20, 100, lambda: 2) == 143
    assert projected_seconds(10, 1000, 100, lambda: 8) == 10
