"""Choosing the network that fits a checkpoint, and loading it."""

from importlib import import_module

from isophone.base.errors import IsophoneError
from isophone.ingest.encoders.catalogue import Source
from isophone.ingest.encoders.checkpoint import Checkpoint
from isophone.ingest.encoders.hardware import Hardware, is_out_of_memory, too_little_memory
from isophone.ingest.encoders.networks.packed import PackedEncoder

# By the `model_type` in config.json, or else by a SpeechBrain checkpoint's file of weights.
KINDS = {
    "whisper": ("whisper", "Whisper"),
    "wav2vec2": ("wav2vec2", "Wav2Vec2Classifier"),
    "embedding_model.ckpt": ("ecapa", "Ecapa"),
    "wav2vec2.ckpt": ("xls_r", "XlsR"),
}


def load(source: Source, hardware: Hardware) -> PackedEncoder:
    """Only the library for the checkpoint's kind of model is imported."""
    checkpoint = Checkpoint(source)
    module, name = KINDS[_kind(checkpoint)]
    try:
        encoder = getattr(import_module(f"{__package__}.{module}"), name)
    except OSError as error:  # SpeechBrain imports torchaudio, which links to one build of torch
        raise IsophoneError(
            f"{source.name} needs libraries that did not load ({error}). "
            "Install matching builds of torch and torchaudio."
        ) from error
    try:
        return encoder(checkpoint, hardware)
    except (MemoryError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise too_little_memory(hardware, source.name) from error
        raise


def _kind(checkpoint: Checkpoint) -> str:
    config = checkpoint.json("config.json")
    kind = str(config.get("model_type"))
    # An XLS-R folder may hold its backbone's configuration, which is no classifier's.
    classifies = "Wav2Vec2ForSequenceClassification" in (config.get("architectures") or ())
    if kind in KINDS and (kind != "wav2vec2" or classifies):
        return kind
    if weights := checkpoint.find(*(name for name in KINDS if name.endswith(".ckpt"))):
        return weights.name
    raise checkpoint.refusal("it is not a Whisper, ECAPA, XLS-R or wav2vec2 language classifier")
