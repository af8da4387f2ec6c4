"""The wav2vec2 backbone, and transformers' language classifiers on it, such as MMS-LID."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import Wav2Vec2Config, Wav2Vec2ForSequenceClassification

from isophone.ingest.arrays import Floats
from isophone.ingest.encoders.checkpoint import Checkpoint, Tensors, fingerprint
from isophone.ingest.encoders.hardware import Hardware
from isophone.ingest.encoders.networks.attention import SelfAttention
from isophone.ingest.encoders.networks.layers import use_dense
from isophone.ingest.encoders.networks.packed import RATE, PackedEncoder
from isophone.ingest.encoders.networks.packing import Packing, send

CPU_PIECE_FRAMES, GPU_PIECES = 50, 8
# The settings that change the output and show in no tensor's shape.
SETTINGS = (
    "conv_stride",
    "do_stable_layer_norm",
    "feat_extract_activation",
    "feat_extract_norm",
    "hidden_act",
    "layer_norm_eps",
    "num_attention_heads",
)


def inference_config(settings: dict[str, Any]) -> Wav2Vec2Config:
    """With no masking, the model has no place for the vector that masks frames in training."""
    return Wav2Vec2Config.from_dict(settings | {"mask_time_prob": 0.0, "mask_feature_prob": 0.0})


def inference_tensors(tensors: Tensors) -> Tensors:
    """Under today's names: older checkpoints call the weight norm's parts weight_g and weight_v."""
    part = "parametrizations.weight.original"
    return {
        key.replace("weight_g", f"{part}0").replace("weight_v", f"{part}1"): tensor
        for key, tensor in tensors.items()
        if not key.endswith("masked_spec_embed")
    }


def definition(config: Wav2Vec2Config) -> dict[str, Any]:
    return {name: getattr(config, name) for name in SETTINGS}


class Backbone:
    """Runs a transformers Wav2Vec2Model on packed clips. The model is altered in place."""

    def __init__(self, model: nn.Module, hardware: Hardware) -> None:
        self.config, self.model = model.config, model
        positions = model.encoder.pos_conv_embed
        conv = positions.conv.float()
        # Two-dimensional, so that it can take its channels last, as the frames have them.
        kernel = conv.weight[:, :, None].contiguous(memory_format=torch.channels_last)
        self.position_weights = [w.to(hardware.device, hardware.dtype) for w in (kernel, conv.bias)]
        del positions.conv
        for layer in model.encoder.layers:
            layer.attention = SelfAttention(layer.attention, hardware)
        use_dense(model.feature_extractor.conv_layers[0], hardware.in_float32())
        use_dense(model, hardware)
        model.to(hardware.device, torch.float32)

        kernels, strides = self.config.conv_kernel, self.config.conv_stride
        self.hop = math.prod(strides)
        self.field = 1 + sum((size - 1) * math.prod(strides[:n]) for n, size in enumerate(kernels))
        self.device = hardware.device

    def frames(self, waves: Sequence[Floats]) -> tuple[Tensor, Packing]:
        """The convolutions run over the clips end to end, and frames across a join go unused."""
        samples, hops = send(waves, self.hop, self.device)
        packing = Packing([(len(w) - self.field) // self.hop + 1 for w in waves], self.device)
        features = torch.cat([self._convolve(piece, waves) for piece in self._pieces(samples)])
        frames = self.model.feature_projection(hops.first(features, packing).float())[0].float()
        return frames + self._positions(frames, packing), packing

    def hidden_states(self, frames: Tensor, packing: Packing) -> Iterator[Tensor]:
        """The input of each layer, and then the output of the last."""
        encoder, stable = self.model.encoder, self.config.do_stable_layer_norm
        if not stable:
            frames = encoder.layer_norm(frames)
        for layer in encoder.layers:
            yield frames
            frames = (_norm_first if stable else _norm_last)(layer, frames, packing)
        yield encoder.layer_norm(frames) if stable else frames

    def _pieces(self, samples: Tensor) -> list[Tensor]:
        """The first convolution makes 7 MB from a second of audio. Group norm needs it all."""
        if self.config.feat_extract_norm != "layer":
            return [samples]
        n_frames = (len(samples) - self.field) // self.hop + 1
        count = math.ceil(n_frames / CPU_PIECE_FRAMES) if samples.is_cpu else GPU_PIECES
        count = min(count, n_frames)
        starts = [n_frames * number // count * self.hop for number in range(count + 1)]
        return [samples[start : end - self.hop + self.field] for start, end in pairwise(starts)]

    def _convolve(self, samples: Tensor, waves: Sequence[Floats]) -> Tensor:
        rows = samples[:, None]
        layers, config = self.model.feature_extractor.conv_layers, self.config
        for layer, size, stride in zip(layers, config.conv_kernel, config.conv_stride, strict=True):
            rows = layer.conv(rows.unfold(0, size, stride).transpose(1, 2).flatten(1).contiguous())
            if config.feat_extract_norm == "layer":
                rows = layer.layer_norm(rows.float())
            elif layer is layers[0]:
                rows = self._group_norm(layer.layer_norm, rows, waves)
            rows = layer.activation(rows)
        return rows

    def _group_norm(self, norm: nn.Module, rows: Tensor, waves: Sequence[Floats]) -> Tensor:
        """Each channel of the first convolution, by its mean and variance within each clip."""
        size, stride = self.config.conv_kernel[0], self.config.conv_stride[0]
        slots = Packing([-(-len(w) // self.hop) * self.hop // stride for w in waves], self.device)
        own = Packing([(len(wave) - size) // stride + 1 for wave in waves], self.device)
        clip = slots.clip[: len(rows)]
        rows = rows - own.mean(slots.first(rows, own))[clip]
        scales = (own.mean(slots.first(rows, own).square_()) + norm.eps).rsqrt() * norm.weight
        return torch.addcmul(norm.bias, rows, scales[clip])

    def _positions(self, frames: Tensor, packing: Packing) -> Tensor:
        kernel, bias = self.position_weights
        padded = packing.pad(frames.to(kernel.dtype)) * packing.mask[:, :, None]
        convolved = functional.conv2d(
            padded[:, None].permute(0, 3, 1, 2),
            kernel,
            bias,
            padding=(0, self.config.num_conv_pos_embeddings // 2),
            groups=self.config.num_conv_pos_embedding_groups,
        )
        activation = self.model.encoder.pos_conv_embed.activation
        return activation(packing.unpad(convolved[:, :, 0].mT).float())


def _norm_first(layer: nn.Module, frames: Tensor, packing: Packing) -> Tensor:
    frames = frames + layer.attention(layer.layer_norm(frames), packing)
    frames += layer.feed_forward(layer.final_layer_norm(frames))
    if layer.adapter_layer is not None:
        frames += layer.adapter_layer(frames)
    return frames


def _norm_last(layer: nn.Module, frames: Tensor, packing: Packing) -> Tensor:
    frames = layer.layer_norm(frames + layer.attention(frames, packing))
    return layer.final_layer_norm(frames + layer.feed_forward(frames))


def standardised(wave: Floats, epsilon: float) -> Floats:
    return (wave - wave.mean()) / np.sqrt(wave.var() + epsilon)


class Wav2Vec2Classifier(PackedEncoder):
    """The vector is what the final layer classifies: the projection of the mean frame."""

    def __init__(self, checkpoint: Checkpoint, hardware: Hardware) -> None:
        super().__init__(hardware)
        with checkpoint.reading("config.json"), torch.device("meta"):
            config = inference_config(checkpoint.json("config.json"))
            model = Wav2Vec2ForSequenceClassification(config)
            labels = [config.id2label[index] for index in range(config.num_labels)]
        self.standardises = _standardises(checkpoint)
        checkpoint.load_into(model, inference_tensors(checkpoint.transformers_tensors()))
        ours = {"model": "wav2vec2", "labels": labels, "do_normalize": self.standardises}
        digest = fingerprint(definition(config) | ours, model.state_dict())
        self.info = checkpoint.describe(digest, labels, config.classifier_proj_size)
        self.backbone = Backbone(model.wav2vec2, hardware)
        self.model = model.to(hardware.device, torch.float32)

    def forward(self, waves: Sequence[Floats]) -> tuple[Tensor, ...]:
        if self.standardises:
            waves = [standardised(wave, 1e-7) for wave in waves]
        frames, packing = self.backbone.frames(waves)
        states = self.until_closed(self.backbone.hidden_states(frames, packing))
        if self.model.config.use_weighted_layer_sum:
            means = torch.stack([packing.mean(state) for state in states], dim=2)
            mean = means @ self.model.layer_weights.softmax(0)
        else:
            mean = packing.mean(last_state(states))
        vectors = self.model.projector(mean)
        return vectors, self.model.classifier(vectors)


def last_state(states: Iterator[Tensor]) -> Tensor:
    return deque(states, maxlen=1).pop()


def _standardises(checkpoint: Checkpoint) -> bool:
    settings = checkpoint.json("preprocessor_config.json", "processor_config.json")
    settings = settings.get("feature_extractor", settings)
    if (rate := settings.get("sampling_rate", RATE)) != RATE:
        raise checkpoint.refusal(f"it expects audio at {rate} Hz, not {RATE}")
    return bool(settings.get("do_normalize", True))
