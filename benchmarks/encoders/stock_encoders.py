"""Each encoder as its own library runs it, in float32. These share no code with isophone.

`reference` is the definition that isophone must match, on one clip. `batch` is the usual way to
get through a corpus, and is what the benchmarks time.
"""

import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from speechbrain.lobes.features import Fbank
from speechbrain.lobes.models import ECAPA_TDNN, Xvector
from speechbrain.processing.features import InputNormalization
from torch import Tensor, nn
from torch.nn import functional
from transformers import (
    AutoFeatureExtractor,
    Wav2Vec2Config,
    Wav2Vec2ForSequenceClassification,
    Wav2Vec2Model,
    WhisperForConditionalGeneration,
)

RATE = 16_000
Waves = Sequence[np.ndarray]
Outputs = dict[str, Tensor]


class Stock:
    batch_sizes: tuple[int, ...] = (1, 4)  # worth trying on a CPU
    device: str

    def batch(self, waves: Waves) -> Outputs:
        raise NotImplementedError

    def reference(self, wave: np.ndarray) -> dict[str, np.ndarray]:
        return {name: rows[0].cpu().numpy() for name, rows in self.batch([wave]).items()}

    def padded(self, waves: Waves) -> tuple[Tensor, Tensor]:
        """As SpeechBrain takes a batch: with lengths as fractions of the longest."""
        rows = nn.utils.rnn.pad_sequence([torch.tensor(wave) for wave in waves], batch_first=True)
        lengths = torch.tensor([len(wave) / rows.shape[1] for wave in waves])
        return rows.to(self.device), lengths.to(self.device)


class StockWhisper(Stock):
    batch_sizes = (8,)
    START = 50258
    SILENCE, FRAME = RATE, 320  # in samples: after a clip, and in a frame of the last layer

    def __init__(self, source: str | Path, device: str = "cpu") -> None:
        self.device = device
        self.features = AutoFeatureExtractor.from_pretrained(source)
        self.model = WhisperForConditionalGeneration.from_pretrained(source, dtype=torch.float32)
        self.model.to(device)
        self.tokens = list(range(self.START + 1, self.START + self.model.config.vocab_size - 51765))
        # A checkpoint with random weights lacks this table, which `detect_language` needs.
        self.model.generation_config.lang_to_id = {str(token): token for token in self.tokens}

    @torch.inference_mode()
    def batch(self, waves: Waves) -> Outputs:
        mels = self.features(waves, sampling_rate=RATE, return_tensors="pt", device=self.device)
        features = mels.input_features.to(self.device, self.model.dtype)
        return {"token": self.model.detect_language(features)}

    @torch.inference_mode()
    def reference(self, wave: np.ndarray) -> dict[str, np.ndarray]:
        mels = torch.tensor(
            trimmed_features(self.features, wave, self.SILENCE, self.FRAME), device=self.device
        )
        encoder, config = self.model.model.encoder, self.model.config
        whole = encoder.embed_positions
        config.max_source_positions = mels.shape[2] // 2
        encoder.embed_positions = nn.Embedding.from_pretrained(whole.weight[: mels.shape[2] // 2])
        start = torch.tensor([[self.START]], device=self.device)
        output = self.model.model(mels, decoder_input_ids=start)
        encoder.embed_positions, config.max_source_positions = whole, whole.num_embeddings
        state = output.last_hidden_state[0, 0]
        outputs = {
            "decoder": state,
            "encoder": output.encoder_last_hidden_state[
                0, : math.ceil(len(wave) / self.FRAME)
            ].mean(0),
            "probabilities": self.model.proj_out(state)[self.tokens].softmax(0),
        }
        return {name: row.cpu().numpy() for name, row in outputs.items()}


class StockFastWhisper(StockWhisper):
    """`whisper-small-fast`, given the function that shortens its pauses."""

    SILENCE, FRAME = 2 * RATE // 5, 640

    def __init__(self, source: str | Path, shorten: Callable[[np.ndarray], np.ndarray]) -> None:
        super().__init__(source)
        self.shorten = shorten
        self.model.model.encoder.layers[2].register_forward_pre_hook(
            lambda _, inputs: (functional.avg_pool1d(inputs[0].mT, 2).mT, *inputs[1:])
        )

    def reference(self, wave: np.ndarray) -> dict[str, np.ndarray]:
        return super().reference(self.shorten(wave))


def trimmed_features(
    extractor: Any, wave: np.ndarray, silence: int = RATE, frame: int = 320
) -> np.ndarray:
    """Whisper's features for the clip and some silence, in whole frames."""
    samples = min(frame * math.ceil((len(wave) + silence) / frame), 30 * RATE)
    return extractor(wave, sampling_rate=RATE, max_length=samples, return_tensors="np")[
        "input_features"
    ]


def ecapa_modules(languages: int, cosine_head: bool) -> tuple[nn.Module, nn.Module]:
    model = ECAPA_TDNN.ECAPA_TDNN(60, lin_neurons=256, channels=[1024, 1024, 1024, 1024, 3072])
    if cosine_head:
        return model, ECAPA_TDNN.Classifier(256, out_neurons=languages)
    return model, Xvector.Classifier([None, None, 256], out_neurons=languages)


class StockEcapa(Stock):
    batch_sizes = (1, 2, 4, 8)

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.device = device
        head = _tensors(folder / "classifier.ckpt")
        self.scale = 30 if "weight" in head else 1
        self.model, self.head = ecapa_modules(107, "weight" in head)
        self.model.load_state_dict(_tensors(folder / "embedding_model.ckpt"))
        self.head.load_state_dict(head)
        self.features = Fbank(n_mels=60)
        self.centre = InputNormalization(norm_type="sentence", std_norm=False)
        nn.ModuleList([self.model, self.head, self.features, self.centre]).to(device).eval()

    @torch.inference_mode()
    def batch(self, waves: Waves) -> Outputs:
        rows, lengths = self.padded(waves)
        vectors = self.model(self.centre(self.features(rows), lengths), lengths)
        probabilities = (self.scale * self.head(vectors)).softmax(2)
        return {"embedding": vectors[:, 0], "probabilities": probabilities[:, 0]}


def xls_r_modules(languages: int, settings: dict[str, Any]) -> tuple[nn.Module, nn.Module]:
    sizes = {"hidden_size": 1024, "intermediate_size": 4096, "num_hidden_layers": 24}
    design = {"conv_bias": True, "do_stable_layer_norm": True, "feat_extract_norm": "layer"}
    config = Wav2Vec2Config(**sizes | design | {"num_attention_heads": 16} | settings)
    pooling = ECAPA_TDNN.AttentiveStatisticsPooling(config.hidden_size, attention_channels=64)
    head = Xvector.Classifier([None, None, 2 * config.hidden_size], out_neurons=languages)
    return Wav2Vec2Model(config), nn.ModuleList([pooling, head])


class StockXlsR(Stock):
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.device = device
        self.model, self.top = xls_r_modules(107, json.loads((folder / "config.json").read_bytes()))
        wrapper = nn.ModuleDict({"model": self.model})
        wrapper.load_state_dict(_tensors(folder / "wav2vec2.ckpt"))
        self.top.load_state_dict(_tensors(folder / "model.ckpt"))
        nn.ModuleList([wrapper, self.top]).to(device).eval()

    @torch.inference_mode()
    def batch(self, waves: Waves) -> Outputs:
        rows, lengths = self.padded(waves)
        pooling, head = self.top
        frames = self.model(functional.layer_norm(rows, rows.shape[1:])).last_hidden_state
        frames = functional.layer_norm(frames, frames.shape[1:])
        return _with_input_of(head.out, lambda: head(pooling(frames.mT, lengths).mT))


class StockClassifier(Stock):
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.device = device
        self.features = AutoFeatureExtractor.from_pretrained(folder)
        self.model = Wav2Vec2ForSequenceClassification.from_pretrained(folder, dtype=torch.float32)
        self.model.to(device)

    @torch.inference_mode()
    def batch(self, waves: Waves) -> Outputs:
        inputs = self.features(waves, sampling_rate=RATE, padding=True, return_tensors="pt")
        inputs = inputs.to(self.device)
        return _with_input_of(self.model.classifier, lambda: self.model(**inputs).logits)


def _with_input_of(last_layer: nn.Module, logits: Any) -> Outputs:
    seen: list[Tensor] = []
    with last_layer.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs)):
        probabilities = logits().flatten(1).softmax(1)
    return {"embedding": seen[0].flatten(1), "probabilities": probabilities}


def _tensors(file: Path) -> dict[str, Tensor]:
    return torch.load(file, map_location="cpu", weights_only=True)


def cosines(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Row by row."""
    return functional.cosine_similarity(torch.tensor(ours).double(), torch.tensor(theirs)).numpy()
