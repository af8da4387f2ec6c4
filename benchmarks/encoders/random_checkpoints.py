"""Checkpoints with random weights, in the published layouts, written by the libraries' classes."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stock_encoders import RATE, Stock, StockEcapa, ecapa_modules, xls_r_modules
from torch import nn
from transformers import (
    Wav2Vec2Config,
    Wav2Vec2FeatureExtractor,
    Wav2Vec2ForSequenceClassification,
    WhisperConfig,
    WhisperFeatureExtractor,
    WhisperForConditionalGeneration,
)

VOXLINGUA107 = """
    ab af am ar as az ba be bg bn bo br bs ca ceb cs cy da de el en eo es et eu fa fi fo fr gl gn gu
    gv ha haw hi hr ht hu hy ia id is it iw ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr
    ms mt my ne nl nn no oc pa pl ps pt ro ru sa sco sd si sk sl sn so sq sr su sv sw ta te tg th tk
    tl tr tt uk ur uz vi war yi yo zh
""".split()  # noqa: SIM905
WHISPER_BASE = {"d_model": 512} | {
    f"{half}_{name}": value
    for half in ("encoder", "decoder")
    for name, value in {"layers": 6, "attention_heads": 8, "ffn_dim": 2048}.items()
}
MMS_LID = {
    "adapter_attn_dim": 16,
    "classifier_proj_size": 1024,
    "conv_bias": True,
    "do_stable_layer_norm": True,
    "feat_extract_norm": "layer",
    "hidden_size": 1280,
    "intermediate_size": 5120,
    "num_attention_heads": 16,
    "num_hidden_layers": 48,
}


def write_whisper(folder: Path, **settings: Any) -> Path:
    torch.manual_seed(0)
    config = WhisperConfig(decoder_start_token_id=50258, **WHISPER_BASE | settings)
    model = _disturbed(WhisperForConditionalGeneration(config))
    model.save_pretrained(folder)
    WhisperFeatureExtractor(feature_size=config.num_mel_bins).save_pretrained(folder)
    return folder


def write_ecapa(folder: Path, cosine_head: bool = False, speech: Sequence[np.ndarray] = ()) -> Path:
    """Its batch norms are fitted to `speech`, or else to synthetic clips."""
    torch.manual_seed(0)
    model, head = map(_disturbed, ecapa_modules(len(VOXLINGUA107), cosine_head))
    _write_labels(folder, [f"{code}: Name" for code in VOXLINGUA107])
    torch.save(model.state_dict(), folder / "embedding_model.ckpt")
    torch.save(head.state_dict(), folder / "classifier.ckpt")
    stock = StockEcapa(folder)
    fit_batch_norms(stock, stock.model, speech or synthetic_clips(12, 1))
    torch.save(stock.model.state_dict(), folder / "embedding_model.ckpt")
    return folder


def write_xls_r(folder: Path, **settings: Any) -> Path:
    torch.manual_seed(0)
    backbone, top = map(_disturbed, xls_r_modules(len(VOXLINGUA107), settings))
    _write_labels(folder, VOXLINGUA107)
    (folder / "config.json").write_text(json.dumps(settings))
    torch.save(with_old_names(backbone.state_dict(prefix="model.")), folder / "wav2vec2.ckpt")
    torch.save(top.state_dict(), folder / "model.ckpt")
    return folder


def write_classifier(folder: Path, do_normalize: bool = True, **settings: Any) -> Path:
    torch.manual_seed(0)
    labels = dict(enumerate(["ara", "cmn", "eng", "spa", "fra", "mlg", "swe", "por", "vie", "ful"]))
    config = Wav2Vec2Config(id2label=labels, **MMS_LID | settings)
    _disturbed(Wav2Vec2ForSequenceClassification(config)).save_pretrained(folder)
    extractor = Wav2Vec2FeatureExtractor(do_normalize=do_normalize, return_attention_mask=True)
    extractor.save_pretrained(folder)
    return folder


def synthetic_clips(count: int, mean_s: float) -> list[np.ndarray]:
    """Pulsing harmonics in noise, of lengths spread as read sentences' are."""
    rng = np.random.default_rng(0)
    clips = []
    for seconds in np.clip(mean_s * rng.lognormal(0, 0.35, count), 0.1, 30):
        phase = 2 * np.pi * np.arange(round(seconds * RATE)) / RATE
        pitch = rng.uniform(80, 300)
        voice = sum(rng.random() * np.sin(n * pitch * phase) for n in range(1, 6))
        wave = 0.05 * voice * np.sin(rng.uniform(1, 3) * phase) + rng.normal(0, 0.005, len(phase))
        clips.append(wave.astype(np.float32))
    return clips


def fit_batch_norms(stock: Stock, part: nn.Module, waves: Sequence[np.ndarray]) -> None:
    """As training would. Unfitted, they leave a large constant in every vector, and any two clips
    have a cosine near 1."""
    for module in part.modules():
        if isinstance(module, nn.BatchNorm1d):
            module.train().momentum = 1.0
    stock.batch(waves)


def with_old_names(tensors: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """The weight norm's tensors as PyTorch named them in 2022."""
    part = "parametrizations.weight.original"
    return {
        key.replace(f"{part}0", "weight_g").replace(f"{part}1", "weight_v"): tensor
        for key, tensor in tensors.items()
    }


def _disturbed(module: nn.Module) -> nn.Module:
    """Fresh biases, gains and batch-norm statistics are 0 or 1, which would hide mistakes."""
    for key, tensor in module.state_dict().items():
        if key.endswith("running_var"):
            tensor.uniform_(0.2, 1)
        elif tensor.ndim == 1:
            tensor.add_(0.05 * torch.randn_like(tensor))
    return module


def _write_labels(folder: Path, labels: Sequence[str]) -> None:
    lines = [f"{label!r} => {index}" for index, label in enumerate(labels)]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "label_encoder.txt").write_text(
        "\n".join([*lines, "=" * 16, "'starting_index' => 0", ""])
    )
