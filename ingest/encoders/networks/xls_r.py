"""TalTech's XLS-R language classifier, rebuilt from its tensors.

Its own YAML names a module that SpeechBrain 1.0 removed, and evaluating it would run foreign code.
"""

from collections.abc import Sequence

import torch
from speechbrain.lobes.models.ECAPA_TDNN import AttentiveStatisticsPooling
from torch import Tensor, nn
from transformers import Wav2Vec2Model

from isophone.ingest.arrays import Floats
from isophone.ingest.encoders.checkpoint import Checkpoint, fingerprint
from isophone.ingest.encoders.hardware import Hardware
from isophone.ingest.encoders.networks import wav2vec2
from isophone.ingest.encoders.networks.packed import PackedEncoder
from isophone.ingest.encoders.networks.speechbrain_parts import (
    HEAD_WIDTH,
    AttentivePooling,
    read_labels,
    softmax_head,
)

# Where facebook/wav2vec2-xls-r-300m differs from Wav2Vec2Config's defaults.
XLS_R_300M = {
    "conv_bias": True,
    "do_stable_layer_norm": True,
    "feat_extract_norm": "layer",
    "hidden_size": 1024,
    "intermediate_size": 4096,
    "num_attention_heads": 16,
    "num_hidden_layers": 24,
}
EPSILON = 1e-5  # of the `layer_norm` that SpeechBrain applies to the wave and to the output


class XlsR(PackedEncoder):
    """The vector is the input of the classifier's last layer, after its batch norm."""

    def __init__(self, checkpoint: Checkpoint, hardware: Hardware) -> None:
        super().__init__(hardware)
        labels = read_labels(checkpoint)
        settings = XLS_R_300M | checkpoint.json("config.json")
        with checkpoint.reading("config.json"), torch.device("meta"):
            config = wav2vec2.inference_config(settings)
            wrapper = nn.ModuleDict({"model": Wav2Vec2Model(config)})
        pooling = AttentiveStatisticsPooling(config.hidden_size, attention_channels=64)
        head = softmax_head(2 * config.hidden_size, labels)
        top = checkpoint.load_into(nn.ModuleList([pooling, head]), checkpoint.tensors("model.ckpt"))
        checkpoint.load_into(
            wrapper, wav2vec2.inference_tensors(checkpoint.tensors("wav2vec2.ckpt"))
        )
        definition = wav2vec2.definition(config) | {"model": "xls-r", "labels": labels}
        digest = fingerprint(definition, wrapper.state_dict() | top.state_dict())
        self.info = checkpoint.describe(digest, labels, HEAD_WIDTH)
        self.backbone = wav2vec2.Backbone(wrapper["model"], hardware)
        self.pool = AttentivePooling(pooling, hardware)
        self.head = head.to(hardware.device, torch.float32)

    def forward(self, waves: Sequence[Floats]) -> tuple[Tensor, ...]:
        frames, packing = self.backbone.frames([wav2vec2.standardised(w, EPSILON) for w in waves])
        frames = wav2vec2.last_state(
            self.until_closed(self.backbone.hidden_states(frames, packing))
        )
        # With one mean and one variance over all of a clip's values.
        frames = frames - packing.spread(packing.mean(frames.mean(1, keepdim=True)))
        variances = packing.mean(frames.square().mean(1, keepdim=True))
        frames = frames * packing.spread((variances + EPSILON).rsqrt())
        pooled = self.pool(frames, packing)[:, None]
        vectors = self.head.DNN(self.head.norm(self.head.act(pooled)))[:, 0]
        return vectors, self.head.out(vectors)
