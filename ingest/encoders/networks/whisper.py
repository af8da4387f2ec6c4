"""Whisper as a language encoder: one decoder step on the clip and a little silence."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.audio_utils import mel_filter_bank

from isophone.ingest.arrays import Floats
from isophone.ingest.encoders import pauses
from isophone.ingest.encoders.catalogue import FAST_WHISPER
from isophone.ingest.encoders.checkpoint import Checkpoint, fingerprint
from isophone.ingest.encoders.hardware import Hardware
from isophone.ingest.encoders.interface import EncoderInfo
from isophone.ingest.encoders.networks.attention import SelfAttention
from isophone.ingest.encoders.networks.layers import FFT, HOP, mel_levels, use_dense
from isophone.ingest.encoders.networks.packed import RATE, PackedEncoder
from isophone.ingest.encoders.networks.packing import Packing
from isophone.ingest.encoders.networks.whisper_weights import read_whisper

FRAME = 2 * HOP  # samples to one encoder frame


class Form(NamedTuple):
    """How much the network is given to do. The fields that are set enter the fingerprint."""

    silence_samples: int  # after each clip
    pause_rule: pauses.PauseRule | None = None
    halved_after: int | None = None  # after so many layers, each two frames are averaged


WHOLE = Form(RATE)
# Whisper makes a few silent frames into attention sinks. With 0.2 s of silence, one short clip in
# ten has too few for that, and its vector is then at the mercy of rounding.
FAST = Form(2 * RATE // 5, pauses.RULE, halved_after=2)
# The first layers keep their attention scores in float32, as later layers magnify their errors.
FLOAT32_SCORE_LAYERS = {WHOLE: 2, FAST: 5}


class Whisper(PackedEncoder):
    def __init__(self, checkpoint: Checkpoint, hardware: Hardware) -> None:
        super().__init__(hardware)
        self.form = FAST if checkpoint.source.name == FAST_WHISPER else WHOLE
        self.merged = 2 if self.form.halved_after else 1  # frames in one of the last layer's
        self.pack_samples *= self.merged
        model, head, self.info = _read(checkpoint, self.form)
        encoder, decoder = model.encoder, model.decoder
        n_mels = encoder.conv1.in_channels
        start = decoder.embed_tokens.weight[model.start_token].float()
        self.start = (start + decoder.embed_positions.weight[0]).to(hardware.device)
        self.head = head.to(hardware.device, torch.float32)
        del decoder.embed_tokens
        for depth, layer in enumerate(encoder.layers):
            is_exact = depth == 0 and self.form is FAST and hardware.dtype == torch.bfloat16
            layer.self_attn = SelfAttention(
                layer.self_attn,
                hardware.in_float32() if is_exact else hardware,
                round_scores=depth >= FLOAT32_SCORE_LAYERS[self.form],
            )
        use_dense(encoder.layers, hardware)
        # In bfloat16, rounding the convolutions would move the vector as much as rounding all the
        # layers does. A GPU's float16 is eight times as fine, and its float32 is very slow.
        use_dense(encoder, hardware if hardware.dtype == torch.float16 else hardware.in_float32())
        for layer in decoder.layers:
            _prepare_for_one_token(layer)
        # Beside the whole encoder the decoder takes little time, and it stays in float32.
        if self.form is FAST and hardware.dtype != torch.float32:
            use_dense(decoder, hardware)
        model.to(hardware.device, torch.float32)
        self.encoder, self.decoder = encoder, decoder
        bank = mel_filter_bank(FFT // 2 + 1, n_mels, 0, 8000, RATE, "slaney", "slaney")
        self.bank = torch.tensor(bank, dtype=torch.float32).to(hardware.device)
        self.window = torch.hann_window(FFT).to(hardware.device)

    def heard(self, wave: Floats) -> Floats:
        return pauses.with_short_pauses(wave) if self.form.pause_rule else wave

    def forward(self, waves: Sequence[Floats]) -> tuple[Tensor, ...]:
        frames, packing = self._frames(waves)
        for depth, layer in enumerate(self.until_closed(self.encoder.layers)):
            if depth == self.form.halved_after:
                frames = frames.unflatten(0, (-1, 2)).mean(1)
                packing = Packing([length // 2 for length in packing.lengths], packing.device)
            frames += layer.self_attn(layer.self_attn_layer_norm(frames), packing)
            frames += layer.fc2(layer.fc1(layer.final_layer_norm(frames), then="gelu"))
        frames = self.encoder.layer_norm(frames)
        state = self._decoded(packing.pad(frames), packing.mask)
        spoken = Packing([self._last_frames(len(wave)) for wave in waves], packing.device)
        return state, spoken.mean(packing.first(frames, spoken)), state @ self.head.T

    def _last_frames(self, n_samples: int) -> int:
        return math.ceil(n_samples / (FRAME * self.merged))

    def _frames(self, waves: Sequence[Floats]) -> tuple[Tensor, Packing]:
        positions, device = self.encoder.embed_positions.weight, self.hardware.device
        silence = self.form.silence_samples
        lengths = [
            min(self._last_frames(len(wave) + silence) * self.merged, len(positions))
            for wave in waves
        ]
        packing, hops = Packing(lengths, device), Packing([2 * n for n in lengths], device)
        waves = [
            np.pad(w, (0, 2 * silence))[: n * FRAME] for w, n in zip(waves, lengths, strict=True)
        ]
        levels = mel_levels(waves, hops, "reflect", self.window, self.bank)
        rows = (levels.maximum(hops.largest(levels) - 8) + 4) / 4
        rows = self.encoder.conv1(hops.windows(rows, 3), then="gelu")
        rows = self.encoder.conv2(hops.windows(rows, 3, stride=2), then="gelu")
        return positions[packing.step] + rows, packing

    def _decoded(self, encoded: Tensor, mask: Tensor) -> Tensor:
        state = self.start.repeat(len(encoded), 1)
        for layer in self.decoder.layers:
            # The start token has only itself to attend to.
            own = layer.self_attn.v_proj(layer.self_attn_layer_norm(state))
            state += layer.self_attn.out_proj(own)
            query = layer.encoder_attn_layer_norm(state)
            state += _cross_attention(layer.encoder_attn, query, encoded, mask)
            state += layer.fc2(functional.gelu(layer.fc1(layer.final_layer_norm(state))))
        return self.decoder.layer_norm(state)


def _cross_attention(layer: nn.Module, state: Tensor, encoded: Tensor, mask: Tensor) -> Tensor:
    """Attention from a single token, which projects that token rather than every frame.

    q.(Kx) = (K'q).x for the scores, and the weighted mean of Vx is V times the weighted mean of x.
    """
    query = layer.q_proj(state).float().unflatten(1, (layer.num_heads, -1))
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


def _read(checkpoint: Checkpoint, form: Form) -> tuple[nn.Module, Tensor, EncoderInfo]:
    """The model, the output rows of its language tokens, and its description."""
    model, head, tensors, labels = read_whisper(checkpoint)
    definition = {
        "model": "whisper",
        **{name: value for name, value in form._asdict().items() if value},
        "heads": [side.layers[0].self_attn.num_heads for side in (model.encoder, model.decoder)],
        "start_token": model.start_token,
        "labels": labels,
    }
    digest = fingerprint(definition, tensors | {"language_head": head})
    return model, head, checkpoint.describe(digest, labels, head.shape[1], ("decoder", "encoder"))
