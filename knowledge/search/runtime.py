"""The embedding model with its adapter, as 8-bit ONNX."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from numpy.typing import NDArray

from knowledge.inference.compiled import GRAPH, TOKENIZER, compiled, export
from knowledge.inference.loading import load
from knowledge.models.index import DIMENSIONS
from knowledge.search import adapter

if TYPE_CHECKING:
    from tokenizers import Tokenizer


@dataclass(frozen=True)
class Runtime:
    session: Any
    tokenizer: "Tokenizer"
    markers: list[int]  # What opens and what closes a text.

    def run(self, ids: list[int]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """A text's unit vector and its tokens' states."""
        opening, closing = self.markers
        [vector], [states] = self.session.run(None, {"ids": np.array([[opening, *ids, closing]])})
        return vector / np.linalg.norm(vector), states[1:-1]


def runtime() -> Runtime:
    return _open(adapter.encoder_name())


@cache
def _open(name: str) -> Runtime:
    session, tokenizer = compiled(name, _compile)
    return Runtime(session, tokenizer, tokenizer.encode("").ids)


def _compile(name: str, folder: Path) -> None:
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from sentence_transformers import SentenceTransformer

    model = load(SentenceTransformer, settings.EMBEDDING_MODEL)
    if model.get_embedding_dimension() != DIMENSIONS:
        raise ImproperlyConfigured(f"EMBEDDING_MODEL must give vectors of {DIMENSIONS} numbers.")
    network: Any = model.transformers_model
    network.set_attn_implementation("eager")
    adapter.apply(network)

    class Encoder(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            output = self.model({"input_ids": ids, "attention_mask": torch.ones_like(ids)})
            return output["sentence_embedding"], output["token_embeddings"]

    graph = folder / GRAPH
    export(Encoder(), ["ids"], ["vector", "states"], graph)
    # The reduced range keeps sums from overflowing on processors without VNNI.
    quantize_dynamic(
        graph, graph, ["MatMul"], per_channel=True, reduce_range=True, use_external_data_format=True
    )
    model.tokenizer.backend_tokenizer.save(str(folder / TOKENIZER))
