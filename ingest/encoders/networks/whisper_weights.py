"""Whisper's weights, checked and under the names that transformers gives them.

Its own `WhisperModel` would do, but takes seconds to import.
"""

from typing import Any

import torch
from torch import Tensor, nn

from isophone.ingest.encoders.catalogue import english_only
from isophone.ingest.encoders.checkpoint import Checkpoint

LANGUAGES_BY_VOCABULARY = {51864: 0, 51865: 99, 51866: 100}

Config = dict[str, Any]


def read_whisper(checkpoint: Checkpoint) -> tuple[nn.Module, Tensor, dict[str, Tensor], list[str]]:
    """The model, the output rows of its language tokens, all its tensors, and its languages."""
    config = checkpoint.json("config.json")
    if (activation := config.get("activation_function", "gelu")) != "gelu":
        raise checkpoint.refusal(f"its activation is {activation}, not gelu")
    if LANGUAGES_BY_VOCABULARY.get(config.get("vocab_size", 0)) == 0:
        raise english_only(checkpoint.source.name)
    with checkpoint.reading("config.json"), torch.device("meta"):
        model = _group(encoder=_encoder(config), decoder=_decoder(config))
        model.start_token = config["decoder_start_token_id"]
    tokens = _language_tokens(checkpoint, config)
    tensors = {k.removeprefix("model."): v for k, v in checkpoint.transformers_tensors().items()}
    # Most checkpoints tie the output layer to the token table, and leave it out.
    output = tensors.pop("proj_out.weight", None)
    checkpoint.load_into(model, tensors)
    table = model.decoder.embed_tokens.weight
    if output is None and config.get("tie_word_embeddings", True):
        output = table
    if output is None or output.shape != table.shape:
        raise checkpoint.refusal("tensor proj_out.weight is missing or has the wrong shape")
    return model, output[list(tokens.values())], tensors, list(tokens)


def _language_tokens(checkpoint: Checkpoint, config: Config) -> dict[str, int]:
    """Token ids by language code, in the order of the ids."""
    if ids := checkpoint.json("generation_config.json").get("lang_to_id"):
        return {token.strip("<|>"): ids[token] for token in sorted(ids, key=ids.get)}
    if (count := LANGUAGES_BY_VOCABULARY.get(config["vocab_size"])) is None:
        raise checkpoint.refusal("it has no generation_config.json that lists its languages")
    from transformers.models.whisper.tokenization_whisper import LANGUAGES

    # Saving a bare WhisperModel drops that file. The tokens follow the start token.
    first = config["decoder_start_token_id"] + 1
    return dict(zip(LANGUAGES, range(first, first + count), strict=False))


def _encoder(config: Config) -> nn.Module:
    width = config["d_model"]
    return _group(
        conv1=nn.Conv1d(config["num_mel_bins"], width, 3),
        conv2=nn.Conv1d(width, width, 3),
        embed_positions=_table(config["max_source_positions"], width),
        layers=_layers(config, "encoder", ["self_attn"]),
        layer_norm=nn.LayerNorm(width),
    )


def _decoder(config: Config) -> nn.Module:
    width = config["d_model"]
    return _group(
        embed_tokens=_table(config["vocab_size"], width),
        embed_positions=_table(config["max_target_positions"], width),
        layers=_layers(config, "decoder", ["self_attn", "encoder_attn"]),
        layer_norm=nn.LayerNorm(width),
    )


def _layers(config: Config, side: str, attentions: list[str]) -> nn.Module:
    width, hidden = config["d_model"], config[f"{side}_ffn_dim"]

    def attention() -> nn.Module:
        projections = {
            f"{n}_proj": nn.Linear(width, width, n != "k") for n in ("q", "k", "v", "out")
        }
        return _group(**projections, num_heads=config[f"{side}_attention_heads"])

    return nn.ModuleList(
        _group(
            **{name: attention() for name in attentions},
            **{f"{name}_layer_norm": nn.LayerNorm(width) for name in (*attentions, "final")},
            fc1=nn.Linear(width, hidden),
            fc2=nn.Linear(hidden, width),
        )
        for _ in range(config[f"{side}_layers"])
    )


def _table(n_rows: int, width: int) -> nn.Module:
    return _group(weight=nn.Parameter(torch.empty(n_rows, width)))


def _group(**parts: Any) -> nn.Module:
    module = nn.Module()
    for name, part in parts.items():
        setattr(module, name, part)
    return module
