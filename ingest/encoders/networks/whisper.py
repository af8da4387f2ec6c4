"""Whisper as a language encoder: one decoder step on the clip plus a second of silence."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.audio_utils import mel_filter_bank

from isophone.ingest.encoders.catalogue import FINGERPRINTS
from isophone.ingest.encoders.checkpoint import Checkpoint, fingerprint
from isophone.ingest.encoders.hardware import Hardware
from isophone.ingest.encoders.interface import EncoderInfo
from isophone.ingest.encoders.networks.integers import IntegerLayer, integers_work, use_integers
from isophone.ingest.encoders.networks.layers import (
    FFT,
    HOP,
    Packing,
    mel_levels,
    self_attention,
    use_dense,
    windows,
)
from isophone.ingest.encoders.networks.packed import RATE, PackedEncoder
from isophone.ingest.encoders.networks.whisper_weights import read_whisper

FRAME = 2 * HOP  # samples to one encoder frame
SILENCE = RATE
# The first layers keep their attention scores in float32, as later layers magnify their errors.
FLOAT32_SCORE_LAYERS = 2
# Weights that keep their vectors in integers, as measured in docs/methods/benchmarks.md.
FIT_FOR_INTEGERS = (FINGERPRINTS["whisper-small"],)


class Whisper(PackedEncoder):
    def __init__(self, checkpoint: Checkpoint, hardware: Hardware) -> None:
        super().__init__(hardware)
        model, head, self.info = _read(checkpoint)
        encoder, decoder = model.encoder, model.decoder
        n_mels = encoder.conv1.in_channels
        start = decoder.embed_tokens.weight[model.start_token].float()
        self.start = (start + decoder.embed_positions.weight[0]).to(hardware.device)
        self.head = head.to(hardware.device, torch.float32)
        del decoder.embed_tokens
        if hardware.has_integers and self.info.fingerprint in FIT_FOR_INTEGERS and integers_work():
            use_integers(encoder.layers)
        use_dense(encoder.layers, hardware)
        # The convolutions and the decoder stay in float32. They take little time, and rounding them
        # moves the vector as much as rounding all of the encoder's layers does.
        for layer in decoder.layers:
            _prepare_for_one_token(layer)
        use_dense(encoder, hardware.in_float32())
        model.to(hardware.device, torch.float32)
        self.encoder, self.decoder = encoder, decoder
        bank = mel_filter_bank(FFT // 2 + 1, n_mels, 0, 8000, RATE, "slaney", "slaney")
        self.bank = torch.tensor(bank, dtype=torch.float32).to(hardware.device)
        self.window = torch.hann_window(FFT).to(hardware.device)

    def forward(self, waves: Sequence[Tensor]) -> tuple[Tensor, ...]:
        frames, packing = self._frames(waves)
        for depth, layer in enumerate(self.until_closed(self.encoder.layers)):
            if isinstance(layer, IntegerLayer):
                frames = layer(frames, packing)
                continue
            normed = layer.self_attn_layer_norm(frames)
            frames += self_attention(
                layer.self_attn, normed, packing, depth >= FLOAT32_SCORE_LAYERS
            )
            frames += layer.fc2(layer.fc1(layer.final_layer_norm(frames), then="gelu"))
        encoded = packing.pad(self.encoder.layer_norm(frames))

        state = self.start.repeat(len(waves), 1)
        for layer in self.decoder.layers:
            # The start token has only itself to attend to.
            own = layer.self_attn.v_proj(layer.self_attn_layer_norm(state))
            state += layer.self_attn.out_proj(own)
            query = layer.encoder_attn_layer_norm(state)
            state += _cross_attention(layer.encoder_attn, query, encoded, packing.mask)
            state += layer.fc2(functional.gelu(layer.fc1(layer.final_layer_norm(state))))
        state = self.decoder.layer_norm(state)

        spoken = (math.ceil(len(wave) / FRAME) for wave in waves)
        pooled = torch.stack([clip[:n].mean(0) for clip, n in zip(encoded, spoken, strict=True)])
        return state, pooled, state @ self.head.T

    def _frames(self, waves: Sequence[Tensor]) -> tuple[Tensor, Packing]:
        positions = self.encoder.embed_positions.weight
        lengths = [min(math.ceil((len(w) + SILENCE) / FRAME), len(positions)) for w in waves]
        packing = Packing(lengths, self.hardware.device)
        clips = self._features(waves, lengths)
        for stride, convolve in enumerate((self.encoder.conv1, self.encoder.conv2), start=1):
            steps = [windows(functional.pad(clip, (0, 0, 1, 1)), 3, stride) for clip in clips]
            frames = convolve(torch.cat(steps), then="gelu")
            clips = frames.split([len(clip) for clip in steps])
        return frames + torch.cat([positions[:n] for n in lengths]), packing

    def _features(self, waves: Sequence[Tensor], lengths: list[int]) -> Sequence[Tensor]:
        waves = [
            functional.pad(wave, (0, frames * FRAME - len(wave)))
            for wave, frames in zip(waves, lengths, strict=True)
        ]
        clips = (clip[:-1] for clip in mel_levels(waves, "reflect", self.window, self.bank))
        return [(clip.maximum(clip.max() - 8) + 4) / 4 for clip in clips]


def _cross_attention(layer: nn.Module, state: Tensor, encoded: Tensor, mask: Tensor) -> Tensor:
    """Attention from a single token, which projects that token rather than every frame.

    q.(Kx) = (K'q).x for the scores, and the weighted mean of Vx is V times the weighted mean of x.
    """
    query = layer.q_proj(state).unflatten(1, (layer.num_heads, -1))
    query = torch.einsum("chd,hdw->chw", query * query.shape[2] ** -0.5, layer.keys)
    weights = (query @ encoded.mT).masked_fill(~mask[:, None], -math.inf).softmax(2)
    mixed = torch.einsum("chw,hdw->chd", weights @ encoded, layer.values)
    return layer.out_proj(mixed.flatten(1) + layer.value_bias)


def _prepare_for_one_token(layer: nn.Module) -> None:
    cross = layer.encoder_attn
    cross.register_buffer("keys", cross.k_proj.weight.unflatten(0, (cross.num_heads, -1)))
    cross.register_buffer("values", cross.v_proj.weight.unflatten(0, (cross.num_heads, -1)))
    cross.value_bias = cross.v_proj.bias
    del cross.k_proj, cross.v_proj, layer.self_attn.q_proj, layer.self_attn.k_proj


def _read(checkpoint: Checkpoint) -> tuple[nn.Module, Tensor, EncoderInfo]:
    """The model, the output rows of its language tokens, and its description."""
    model, head, tensors, labels = read_whisper(checkpoint)
    definition = {
        "model": "whisper",
        "silence_samples": SILENCE,
        "heads": [side.layers[0].self_attn.num_heads for side in (model.encoder, model.decoder)],
        "start_token": model.start_token,
        "labels": labels,
    }
    digest = fingerprint(definition, tensors | {"language_head": head})
    return model, head, checkpoint.describe(digest, labels, head.shape[1], ("decoder", "encoder"))
