"""A checkpoint's files and weights, which are read as data and never run."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import RemoteEntryNotFoundError
from safetensors.torch import load_file

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.ingest.arrays import Floats
from isophone.ingest.encoders.catalogue import Source
from isophone.ingest.encoders.hardware import is_out_of_memory
from isophone.ingest.encoders.interface import EncoderInfo

Tensors = dict[str, torch.Tensor]


class Checkpoint:
    """The files of a folder or a hub repository. Cached files are used without asking the hub."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._revision = source.revision
        self._has_found_a_file = False  # all files must come from one revision

    def find(self, *names: str) -> Path | None:
        """One of these alternatives, preferring a file that is already on this machine."""
        if folder := self.source.folder:
            return next((folder / name for name in names if (folder / name).is_file()), None)
        try:
            file = self._from_hub(names)
        except IsophoneError:
            if self._has_found_a_file or (file := self._from_another_revision(names)) is None:
                raise
        if file is None:
            return None
        self._revision, self._has_found_a_file = Path(file).parent.name, True
        return Path(file)

    def _from_hub(self, names: Sequence[str]) -> str | None:
        repository = str(self.source.hub_id)
        cached = [try_to_load_from_cache(repository, n, revision=self._revision) for n in names]
        file = next((path for path in cached if isinstance(path, str)), None)
        # The cache also remembers files that the repository lacks; None means that it has no idea.
        for name, known in zip(names, cached, strict=True):
            if file is None and known is None:
                file = self._download(repository, name)
        return file

    def _from_another_revision(self, names: Sequence[str]) -> str | None:
        """Offline, an earlier download will do. Its fingerprint shows if its weights differ."""
        cached = (try_to_load_from_cache(str(self.source.hub_id), name) for name in names)
        file = next((path for path in cached if isinstance(path, str)), None)
        if file and (revision := Path(file).parent.name) != self._revision:
            notify(
                f"Could not download revision {self._revision} of {self.source.hub_id}. "
                f"Using revision {revision}, which is on this machine."
            )
        return file

    def _download(self, repository: str, name: str) -> str | None:
        try:
            return str(hf_hub_download(repository, name, revision=self._revision))
        except RemoteEntryNotFoundError:
            return None
        except Exception as error:  # the hub client passes on those of its HTTP library
            raise IsophoneError(
                f"Could not download {repository} ({type(error).__name__}). Check the name and "
                "your connection, or put its files in a folder and pass --encoder FOLDER."
            ) from error

    def require(self, *names: str) -> Path:
        if file := self.find(*names):
            return file
        raise self.refusal(f"it has no {names[0]}")

    def json(self, *names: str) -> dict[str, Any]:
        """Empty if there is no such file."""
        if (file := self.find(*names)) is None:
            return {}
        with self.reading(file.name):
            return dict(json.loads(file.read_bytes()))

    def tensors(self, *names: str) -> Tensors:
        file = self.require(*names)
        if file.suffix == ".json":
            shards = sorted(set(self.json(file.name).get("weight_map", {}).values()))
            return {key: value for shard in shards for key, value in self.tensors(shard).items()}
        with self.reading(file.name, "is damaged or holds something other than tensors"):
            # Mapping is quicker, but only the hub's files are sure not to change while in use.
            if file.suffix == ".safetensors":
                return load_file(file, backend="pread" if self.source.folder else "mmap")
            pickled = torch.load(file, map_location="cpu", weights_only=True)
            return {key: value.detach() for key, value in pickled.items()}

    def transformers_tensors(self) -> Tensors:
        """The weights that `save_pretrained` wrote, whole or in shards."""
        files = ("model.safetensors", "pytorch_model.bin")
        return self.tensors(*(file + index for file in files for index in ("", ".index.json")))

    def load_into(self, module: torch.nn.Module, tensors: Tensors) -> Any:
        """Give `module` these weights, or name the first tensor that does not fit it."""
        expected = module.state_dict()
        for key, blank in expected.items():
            if key not in tensors:
                raise self.refusal(f"tensor {key} is missing")
            if tensors[key].shape != blank.shape:
                found, wanted = list(tensors[key].shape), list(blank.shape)
                raise self.refusal(f"tensor {key} has shape {found}, not {wanted}")
        if surplus := sorted(tensors.keys() - expected.keys()):
            raise self.refusal(f"tensor {surplus[0]} has no place in the model")
        module.requires_grad_(False).load_state_dict(tensors, assign=True)
        return module.eval()

    def describe(
        self,
        fingerprint: str,
        labels: list[str],
        dimensions: int,
        vector_names: tuple[str, ...] = ("embedding",),
        class_vectors: Floats | None = None,
    ) -> EncoderInfo:
        return EncoderInfo(
            name=self.source.name,
            fingerprint=fingerprint,
            vector_names=vector_names,
            dimensions=dimensions,
            labels=tuple(labels),
            checkpoint=self.source.hub_id,
            licence=self.source.licence,
            citation=self.source.citation,
            class_vectors=class_vectors,
        )

    @contextmanager
    def reading(self, name: str, fault: str = "is not valid") -> Iterator[None]:
        """Report whatever a parser raises as a fault in this file."""
        try:
            yield
        except Exception as error:
            if is_out_of_memory(error):
                raise
            raise self.refusal(f"{name} {fault}") from error

    def refusal(self, reason: str) -> IsophoneError:
        return IsophoneError(
            f"Cannot load encoder {self.source.name}: {reason}. "
            "Use a complete copy of a checkpoint of a kind that `isophone encoders` lists."
        )


def fingerprint(definition: Mapping[str, Any], tensors: Tensors) -> str:
    """A hash of the preprocessing and every weight's value, whatever file format held them."""
    digest = hashlib.sha256(json.dumps(definition, sort_keys=True).encode())
    for key, tensor in sorted(tensors.items()):
        digest.update(f"{key}{list(tensor.shape)}".encode())
        digest.update(tensor.float().contiguous().numpy())
    return digest.hexdigest()[:32]
