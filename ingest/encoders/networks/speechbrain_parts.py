"""What the SpeechBrain checkpoints share: a label file, attentive pooling and a classifier head."""

import ast
import math

import torch
from speechbrain.lobes.models import Xvector
from torch import Tensor, nn

from isophone.ingest.encoders.checkpoint import Checkpoint
from isophone.ingest.encoders.hardware import Hardware
from isophone.ingest.encoders.networks.layers import Dense
from isophone.ingest.encoders.networks.packing import Packing

HEAD_WIDTH = 512
CPU_CHANNELS = 64  # pooled at once, so that the intermediate values stay in the cache


def read_labels(checkpoint: Checkpoint) -> list[str]:
    """From lines such as `'iw: Hebrew' => 44`, above a rule of equals signs."""
    file = checkpoint.require("label_encoder.txt", "label_encoder.ckpt")
    with checkpoint.reading(file.name):
        lines = file.read_text(encoding="utf-8").partition("=" * 16)[0].splitlines()
        pairs = (line.rsplit(" => ", 1) for line in lines if line)
        labels = {int(index): str(ast.literal_eval(label)) for label, index in pairs}
        return [labels[index] for index in range(len(labels))]


def softmax_head(width: int, labels: list[str]) -> nn.Module:
    return Xvector.Classifier([None, None, width], lin_neurons=HEAD_WIDTH, out_neurons=len(labels))


class AttentivePooling:
    """SpeechBrain's AttentiveStatisticsPooling on packed frames."""

    def __init__(self, pooling: nn.Module, hardware: Hardware) -> None:
        # Two thirds of the attention's input are the clip's mean and deviation, the same for every
        # frame, so their share of the first layer is computed once for each clip.
        first, second = pooling.tdnn.conv.conv, pooling.conv.conv
        width = second.out_channels
        self.from_frame = Dense(first.weight[:, :width], None, hardware)
        self.from_clip = Dense(first.weight[:, width:], first.bias, hardware.in_float32())
        self.norm = pooling.tdnn.norm.norm.to(hardware.device, torch.float32)
        # A bias adds the same to all of a channel's scores, and the softmax takes it out again.
        # The scores are in base 2, because a CPU's `exp2` is four times as fast as its `exp`.
        self.score = Dense(second.weight / math.log(2), None, hardware)

    def __call__(self, frames: Tensor, packing: Packing) -> Tensor:
        context = self.from_clip(_statistics(packing, frames))
        hidden = self.norm((self.from_frame(frames) + packing.spread(context)).relu()).tanh()
        return _statistics(packing, frames, self.score(hidden))


def _statistics(packing: Packing, *matrices: Tensor) -> Tensor:
    """Each clip's mean in each channel, and then its deviation in each."""
    width = CPU_CHANNELS if matrices[0].is_cpu else matrices[0].shape[1]
    bands = zip(*(matrix.split(width, dim=1) for matrix in matrices), strict=True)
    means, variances = zip(*(_moments(packing, *band) for band in bands), strict=True)
    return torch.cat([*means, torch.cat(variances, dim=1).clamp(min=1e-12).sqrt()], dim=1)


def _moments(
    packing: Packing, frames: Tensor, log2_weights: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    padded, weights = packing.pad(frames).float(), packing.mask[:, :, None].float()
    if log2_weights is not None:
        scores = packing.pad(log2_weights).float()
        weights = scores.sub_(scores.amax(1, keepdim=True)).exp2_().mul_(weights)
    total = weights.sum(1)
    mean = (padded * weights).sum(1) / total
    return mean, padded.sub_(mean[:, None]).square_().mul_(weights).sum(1) / total
