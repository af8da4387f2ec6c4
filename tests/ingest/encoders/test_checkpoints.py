import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
import torch
from random_checkpoints import VOXLINGUA107, with_old_names
from safetensors.torch import load_file, save_file
from transformers import WhisperForConditionalGeneration

from isophone.base.errors import IsophoneError
from isophone.ingest.encoders import checkpoint, encoder_name, load_encoder
from isophone.ingest.encoders.catalogue import CATALOGUE, REVISIONS, locate


@pytest.fixture
def copy(checkpoints, tmp_path):
    return lambda kind: shutil.copytree(checkpoints[kind], tmp_path / kind)


def rewrite(file, change):
    if file.suffix == ".json":
        file.write_text(json.dumps(change(json.loads(file.read_text()))))
    elif file.suffix == ".safetensors":
        save_file(change(load_file(file, backend="pread")), file)
    else:
        torch.save(change(torch.load(file, weights_only=True)), file)


def fingerprint(folder):
    return load_encoder(str(folder)).info.fingerprint


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("openai/whisper-base", "whisper-base"),
        ("Whisper-Small", "whisper-small"),
        ("speechbrain/lang-id-voxlingua107-ecapa", "ecapa"),
        ("facebook/mms-lid-4017", "mms-lid-4017"),
        ("someone/whisper-base", "someone/whisper-base"),
    ],
)
def test_names(spec, name):
    assert encoder_name(spec) == name


def test_a_folder_is_named_without_its_path_and_cannot_shadow_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ecapa").mkdir()
    assert encoder_name(f"{tmp_path}/ecapa/") == "ecapa"
    assert locate("ecapa").folder is None
    assert locate("./ecapa").folder == tmp_path.resolve() / "ecapa"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("wisper", "whisper-tiny, whisper-base.*xls-r"),
        ("", "no encoder"),
        ("./absent/model", "no encoder or checkpoint folder"),
        ("openai/whisper-base.en", "English-only"),
    ],
)
def test_bad_names(spec, message):
    with pytest.raises(IsophoneError, match=message):
        encoder_name(spec)


def test_names_and_decoding_processes_need_no_torch():
    code = "import sys, isophone.ingest.encoders.embedder; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("kind", "file", "key"),
    [
        ("whisper", "model.safetensors", "model.encoder.layers.1.fc1.bias"),
        ("ecapa", "embedding_model.ckpt", "mfa.norm.norm.running_var"),
        ("xls-r", "wav2vec2.ckpt", "model.encoder.layers.0.attention.q_proj.weight"),
        ("xls-r", "model.ckpt", "1.out.w.weight"),
        ("mms", "model.safetensors", "wav2vec2.encoder.pos_conv_embed.conv.bias"),
    ],
)
def test_a_faulty_tensor_is_refused_by_name(copy, kind, file, key):
    folder = copy(kind)
    name = key.removeprefix("model.")
    for fault, change in [
        ("extra has no place", lambda tensors: tensors | {"extra": torch.zeros(1)}),
        (f"{name} has shape", lambda tensors: tensors | {key: tensors[key][1:].clone()}),
        (f"{name} is missing", lambda tensors: {k: v for k, v in tensors.items() if k != key}),
    ]:
        rewrite(folder / file, change)
        with pytest.raises(IsophoneError, match=fault):
            load_encoder(str(folder))


def test_weight_g_and_weight_v_give_identical_output(checkpoints, copy, waves):
    folder = copy("mms")
    rewrite(folder / "model.safetensors", with_old_names)
    assert any(key.endswith("weight_g") for key in load_file(folder / "model.safetensors"))
    old, new = load_encoder(str(folder)), load_encoder(str(checkpoints["mms"]))
    assert old.info.fingerprint == new.info.fingerprint
    assert np.array_equal(*(each.embed(waves).vectors["embedding"] for each in (old, new)))


def test_yaml_and_python_files_are_never_evaluated(checkpoints, copy, tmp_path):
    folder, marker = copy("xls-r"), tmp_path / "ran"
    (folder / "inference_wav2vec.yaml").write_text(
        f"marker: !apply:os.mkdir [{marker}]\n"
        "wav2vec2: !new:speechbrain.lobes.models.huggingface_wav2vec.HuggingFaceWav2Vec2\n"
    )
    (folder / "encoder_wav2vec_classifier.py").write_text(f"import os; os.mkdir({str(marker)!r})")
    assert fingerprint(folder) == fingerprint(checkpoints["xls-r"])
    assert not marker.exists()


def test_a_pickle_of_anything_but_tensors_is_refused(copy, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    folder = copy("xls-r")
    torch.save({"weight": MakesFolder()}, folder / "model.ckpt")
    with pytest.raises(IsophoneError, match=r"model\.ckpt .* other than tensors"):
        load_encoder(str(folder))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("kind", "file", "content", "message"),
    [
        ("whisper", "model.safetensors", "version https://git-lfs", "model.safetensors is damaged"),
        ("whisper", "model.safetensors", None, "no model.safetensors"),
        ("whisper", "config.json", "{", "config.json is not valid"),
        ("whisper", "config.json", '{"model_type": "bert"}', "not a Whisper, ECAPA"),
        ("whisper", "config.json", '{"model_type": "whisper", "vocab_size": 51864}', "English"),
        ("xls-r", "label_encoder.txt", "'fi' => 3", "label_encoder.txt is not valid"),
        ("xls-r", "label_encoder.txt", "'fi' => 0", r"out.w.weight has shape \[107, 512\]"),
        ("mms", "preprocessor_config.json", '{"sampling_rate": 8000}', "8000 Hz"),
    ],
)
def test_a_faulty_file_is_named(copy, kind, file, content, message):
    folder = copy(kind)
    (folder / file).unlink()
    if content:
        (folder / file).write_text(content)
    with pytest.raises(IsophoneError, match=message):
        load_encoder(str(folder))


def test_the_fingerprint_ignores_format_and_precision(checkpoints, tmp_path, monkeypatch):
    expected = fingerprint(checkpoints["whisper"])
    model = WhisperForConditionalGeneration.from_pretrained(checkpoints["whisper"])
    model.save_pretrained(tmp_path / "shards", max_shard_size="200KB")
    model.model.save_pretrained(tmp_path / "bare")
    model.config.save_pretrained(tmp_path / "pickle")
    torch.save(model.state_dict(), tmp_path / "pickle" / "pytorch_model.bin")
    monkeypatch.setenv("ISOPHONE_FLOAT32", "1")
    assert {fingerprint(tmp_path / name) for name in ("shards", "bare", "pickle")} == {expected}


def test_the_fingerprint_follows_weights_and_preprocessing(copy):
    folder, key = copy("mms"), "projector.bias"
    seen = {fingerprint(folder)}
    for file, change in [
        ("model.safetensors", lambda tensors: tensors | {key: tensors[key] + 1e-6}),
        ("preprocessor_config.json", lambda settings: settings | {"do_normalize": False}),
        ("config.json", lambda settings: settings | {"num_attention_heads": 2}),
    ]:
        rewrite(folder / file, change)
        seen.add(fingerprint(folder))
    assert len(seen) == 4


def test_only_the_cosine_head_has_class_vectors(checkpoints):
    info = load_encoder(str(checkpoints["epaca-tdnn"])).info
    stored = torch.load(checkpoints["epaca-tdnn"] / "classifier.ckpt", weights_only=True)
    assert np.array_equal(info.class_vectors, stored["weight"])
    assert info.labels == tuple(f"{code}: Name" for code in VOXLINGUA107)
    assert load_encoder(str(checkpoints["ecapa"])).info.class_vectors is None


def test_a_torchaudio_that_does_not_load_is_explained(checkpoints, monkeypatch):
    def fail(_):
        raise OSError("libc10_cuda.so: cannot open shared object file")

    monkeypatch.setattr("isophone.ingest.encoders.networks.loading.import_module", fail)
    with pytest.raises(IsophoneError, match="matching builds of torch and torchaudio"):
        load_encoder(str(checkpoints["xls-r"]))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub on the loopback interface, with an empty cache. It serves `folder`, or refuses."""
    state = SimpleNamespace(folder=None, requests=[], latest="a" * 40)

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            revision, name = self.path.split("/")[-2:]
            state.requests.append(revision)
            found = state.folder and (state.folder / name).exists()
            body = (state.folder / name).read_bytes() if found else b""
            self.send_response(200 if found else 404)
            if not found:
                self.send_header(
                    "X-Error-Code", "EntryNotFound" if state.folder else "RepoNotFound"
                )
            self.send_header("X-Repo-Commit", state.latest if revision == "main" else revision)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        download = partial(huggingface_hub.hf_hub_download, endpoint=endpoint, token=False)
        monkeypatch.setattr(checkpoint, "hf_hub_download", download)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        yield state
        server.shutdown()


@pytest.mark.parametrize(
    ("kind", "name"), [("whisper", "whisper-tiny"), ("xls-r", "xls-r"), ("mms", "mms-lid-126")]
)
def test_a_name_is_downloaded_once_and_equals_a_local_copy(hub, checkpoints, kind, name):
    hub.folder = checkpoints[kind]
    info = load_encoder(name).info
    assert (info.name, info.fingerprint) == (name, fingerprint(hub.folder))
    assert info.licence and info.checkpoint
    assert set(hub.requests) == ({REVISIONS[name]} if name in REVISIONS else {"main", hub.latest})
    hub.requests.clear()
    assert load_encoder(name).info == info
    assert not hub.requests


def test_pins_are_whole_commits_of_catalogued_encoders():
    assert {entry.name for entry in CATALOGUE} ^ REVISIONS.keys() == {"xls-r"}
    assert all(re.fullmatch("[0-9a-f]{40}", commit) for commit in REVISIONS.values())


@pytest.mark.parametrize("is_pinned_one", [True, False])
def test_weights_that_were_cached_unpinned_load_offline(
    hub, checkpoints, monkeypatch, capsys, is_pinned_one
):
    hub.folder = checkpoints["whisper"]
    if is_pinned_one:
        hub.latest = REVISIONS["whisper-tiny"]
    with monkeypatch.context() as unpinned:
        unpinned.delitem(REVISIONS, "whisper-tiny")
        info = load_encoder("whisper-tiny").info
    hub.folder = None
    assert load_encoder("whisper-tiny").info == info
    assert (f"Using revision {hub.latest}" in capsys.readouterr().err) != is_pinned_one


def test_a_file_too_large_for_memory_is_not_called_damaged(checkpoints, monkeypatch):
    monkeypatch.setattr(checkpoint, "load_file", lambda *_, **__: torch.empty(2**60))
    with pytest.raises(IsophoneError, match="too little free memory"):
        load_encoder(str(checkpoints["whisper"]))


def test_a_failed_download_names_the_model_and_the_folder_route(hub):
    with pytest.raises(IsophoneError, match=r"speechbrain/lang-id-.*--encoder FOLDER"):
        load_encoder("ecapa")
