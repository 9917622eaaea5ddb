import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from grading.bundles.hub import fetch_model
from grading.limits import Limits
from grading.problems import BadInput, Unavailable

COMMIT = "c0ffee" * 6


@pytest.fixture
def hub(monkeypatch):
    """A hub with one model, which states no sizes."""
    names = ["config.json", "model.safetensors", "pytorch_model.bin", "modeling.py", "../up.json", "onnx/config.json"]
    state = SimpleNamespace(files=dict.fromkeys(names, b"x" * 100), asked=[], status=200)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append((self.path, self.headers.get("Authorization")))
            listing = {"sha": COMMIT, "siblings": [{"rfilename": name} for name in state.files]}
            pages = {f"/a/b/resolve/{COMMIT}/{name}": content for name, content in state.files.items()}
            pages["/api/models/a/b/revision/main?blobs=true"] = json.dumps(listing).encode()
            self.send_response(state.status if self.path in pages else 404)
            self.end_headers()
            self.wfile.write(pages.get(self.path, b""))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield state
        server.shutdown()


def test_only_weights_and_settings_are_fetched_at_one_commit_with_no_token(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    assert fetch_model("a/b", "", tmp_path / "m") == COMMIT
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["config.json", "m", "model.safetensors"]
    assert [token for _, token in hub.asked] == [None] * 3


def test_the_size_limit_holds_when_the_hub_states_no_sizes(hub, tmp_path):
    with pytest.raises(BadInput, match="larger than 150 bytes"):
        fetch_model("a/b", "", tmp_path / "m", Limits(bundle_bytes=150))


def test_weights_and_settings_count_towards_one_limit_on_files(hub, tmp_path):
    with pytest.raises(BadInput, match="more than 1 files"):
        fetch_model("a/b", "", tmp_path / "m", Limits(bundle_files=1))
    assert fetch_model("a/b", "", tmp_path / "n", Limits(bundle_files=2)) == COMMIT


def test_a_model_with_only_pickles_is_refused_before_any_download(hub, tmp_path):
    del hub.files["model.safetensors"]
    with pytest.raises(BadInput, match="Pickled"):
        fetch_model("a/b", "", tmp_path / "m")
    assert len(hub.asked) == 1


def test_a_wrong_revision_is_the_submitters_fault_and_an_outage_is_not(hub, tmp_path):
    with pytest.raises(BadInput, match="no public model a/b at the revision v2"):
        fetch_model("a/b", "v2", tmp_path / "m")
    hub.status = 503
    with pytest.raises(Unavailable):
        fetch_model("a/b", "", tmp_path / "m")


def test_a_model_that_has_only_gguf_weights_gets_advice(hub, tmp_path):
    hub.files = {"model.Q4.gguf": b"x"}
    with pytest.raises(BadInput, match="Send them as a code bundle"):
        fetch_model("a/b", "", tmp_path / "m")
