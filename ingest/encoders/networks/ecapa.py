"""ECAPA-TDNN as trained on VoxLingua107, with either of its two published heads."""

from collections.abc import Sequence

import torch
from speechbrain.lobes.models import ECAPA_TDNN
from speechbrain.processing.features import Filterbank
from torch import Tensor, nn
from torch.nn import functional

from isophone.ingest.arrays import Floats
from isophone.ingest.encoders.checkpoint import Checkpoint, fingerprint
from isophone.ingest.encoders.hardware import Hardware
from isophone.ingest.encoders.networks.layers import FFT, HOP, mel_levels, use_dense
from isophone.ingest.encoders.networks.packed import PackedEncoder
from isophone.ingest.encoders.networks.packing import Packing
from isophone.ingest.encoders.networks.speechbrain_parts import (
    AttentivePooling,
    read_labels,
    softmax_head,
)

MELS = 60
WIDTH = 256
CHANNELS = [1024, 1024, 1024, 1024, 3072]
KERNELS = [5, 3, 3, 3, 1]
DILATIONS = [1, 2, 3, 4, 1]
# Turns the cosine head's scores into logits. It is the scale of SpeechBrain's margin loss.
COSINE_SCALE = 30


class Ecapa(PackedEncoder):
    least_trial_cosine = 0.9997  # lower than the default: ECAPA's clips all err about alike

    def __init__(self, checkpoint: Checkpoint, hardware: Hardware) -> None:
        super().__init__(hardware)
        model, head = self._read(checkpoint)
        self.pool = AttentivePooling(model.asp, hardware)
        del model.asp
        for narrow in (model.blocks[0], model.fc, *(block.se_block for block in model.blocks[1:])):
            use_dense(narrow, hardware.in_float32())
        use_dense(model, hardware)
        self.model, self.head = (part.to(hardware.device, torch.float32) for part in (model, head))
        bins = torch.eye(FFT // 2 + 1)[None]
        self.bank = Filterbank(n_mels=MELS, log_mel=False)(bins)[0].to(hardware.device)
        self.window = torch.hamming_window(FFT).to(hardware.device)

    def _read(self, checkpoint: Checkpoint) -> tuple[nn.Module, nn.Module]:
        labels = read_labels(checkpoint)
        with torch.device("meta"):
            model = ECAPA_TDNN.ECAPA_TDNN(
                MELS,
                lin_neurons=WIDTH,
                channels=CHANNELS,
                kernel_sizes=KERNELS,
                dilations=DILATIONS,
            )
        checkpoint.load_into(model, checkpoint.tensors("embedding_model.ckpt"))
        tensors = checkpoint.tensors("classifier.ckpt")
        if "weight" in tensors:
            head = ECAPA_TDNN.Classifier(WIDTH, out_neurons=len(labels))
            self.logit_scale, class_vectors = COSINE_SCALE, tensors["weight"].float().numpy()
        else:
            head = softmax_head(WIDTH, labels)
            self.logit_scale, class_vectors = 1, None
        checkpoint.load_into(head, tensors)
        definition = {"model": "ecapa", "labels": labels, "logit_scale": self.logit_scale}
        digest = fingerprint(definition, model.state_dict() | tensors)
        self.info = checkpoint.describe(digest, labels, WIDTH, class_vectors=class_vectors)
        return model, head

    def forward(self, waves: Sequence[Floats]) -> tuple[Tensor, ...]:
        packing = Packing([len(wave) // HOP + 1 for wave in waves], self.hardware.device)
        frames = self._stages(self._features(waves, packing), packing)
        pooled = self.pool(_tdnn(self.model.mfa, frames), packing)
        vectors = self.model.fc.conv(self.model.asp_bn.norm(pooled))
        return vectors, self.logit_scale * self.head(vectors[:, None])[:, 0]

    def _stages(self, frames: Tensor, packing: Packing) -> Tensor:
        """The outputs of the three residual blocks, side by side."""
        first, *blocks = self.model.blocks
        frames = _tdnn(first, frames, packing.reflected_windows(KERNELS[0], DILATIONS[0]))
        frames = frames.to(self.hardware.dtype)
        outputs = []
        for n, block in enumerate(blocks, start=1):
            around = packing.reflected_windows(KERNELS[n], DILATIONS[n])
            frames = _se_res2net(block, frames, around, packing)
            outputs.append(frames)
        return torch.cat(outputs, dim=1)

    def _features(self, waves: Sequence[Floats], packing: Packing) -> Tensor:
        decibels = 10 * mel_levels(waves, packing, "constant", self.window, self.bank)
        floored = decibels.maximum(packing.largest(decibels) - 80)
        return floored - packing.spread(packing.mean(floored))


def _tdnn(unit: nn.Module, frames: Tensor, around: Tensor | None = None) -> Tensor:
    """`around` holds the row numbers in each frame's window, if that is wider than the frame."""
    if around is not None:
        frames = functional.embedding(around, frames).flatten(1)
    frames = unit.conv.conv(frames, then="relu")  # the same name, so the input is freed
    # The batch norm is in float32. Only CPUs and CUDA let its input be in another precision.
    if frames.device.type in ("cpu", "cuda"):
        return unit.norm.norm(frames)
    return unit.norm.norm(frames.float()).to(frames.dtype)


def _se_res2net(block: nn.Module, frames: Tensor, around: Tensor, packing: Packing) -> Tensor:
    units = block.res2net_block.blocks
    slices = list(_tdnn(block.tdnn1, frames).chunk(len(units) + 1, dim=1))
    for n, unit in enumerate(units, start=1):
        slices[n] = _tdnn(unit, slices[n] if n == 1 else slices[n] + slices[n - 1], around)
    mixed = _tdnn(block.tdnn2, torch.cat(slices, dim=1))
    squeezed = block.se_block.conv1.conv(packing.mean(mixed)).relu()
    gates = block.se_block.conv2.conv(squeezed).sigmoid().to(mixed.dtype)
    return torch.addcmul(frames, mixed, packing.spread(gates))
