"""The embedding model, compiled once to 8-bit ONNX and kept beside the downloaded models.

It then runs twice as fast on any processor, and a process that only searches never loads torch.
"""

import copy
import logging
import tempfile
import threading
import warnings
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from numpy.typing import NDArray

from knowledge.inference import load
from knowledge.models.index import DIMENSIONS
from knowledge.search import adapter

if TYPE_CHECKING:
    from tokenizers import Tokenizer

GRAPH, TOKENIZER = "encoder.onnx", "tokenizer.json"

_compiling = threading.Lock()


@dataclass(frozen=True)
class Runtime:
    session: Any
    tokenizer: "Tokenizer"
    markers: list[int]  # What opens and what closes a text.

    def run(self, ids: list[int]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """A text's unit vector and its tokens' states.

        One text at a time is as quick as a batch, needs no padding, and always gives the same.
        """
        opening, closing = self.markers
        [vector], [states] = self.session.run(None, {"ids": np.array([[opening, *ids, closing]])})
        return vector / np.linalg.norm(vector), states[1:-1]


def runtime() -> Runtime:
    with _compiling:
        return _open(adapter.encoder_name())


def is_compiled() -> bool:
    return (_folder(adapter.encoder_name()) / GRAPH).exists()


@cache
def _open(name: str) -> Runtime:
    import onnxruntime
    from tokenizers import Tokenizer

    folder = _folder(name)
    if not is_compiled():
        _compile(folder)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Threads that share one text stall on a busy machine.
    session = onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return Runtime(session, tokenizer, tokenizer.encode("").ids)


def _folder(name: str) -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE, "traceflow", sha256(name.encode()).hexdigest()[:16])


def _compile(folder: Path) -> None:
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from sentence_transformers import SentenceTransformer

    model = load(SentenceTransformer, settings.EMBEDDING_MODEL, full_precision=True)
    if model.get_embedding_dimension() != DIMENSIONS:
        raise ImproperlyConfigured(f"EMBEDDING_MODEL must give vectors of {DIMENSIONS} numbers.")
    model = copy.deepcopy(model)  # The loaded one is shared.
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

    folder.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        warnings.catch_warnings(action="ignore"),
    ):
        draft = Path(scratch)
        example = (torch.ones((1, 16), dtype=torch.long),)
        torch.onnx.export(
            Encoder().eval(),
            example,
            draft / "full.onnx",
            input_names=["ids"],
            dynamic_axes={"ids": {1: "tokens"}},
            dynamo=False,
        )
        logging.disable(logging.WARNING)  # It advises a step that this graph does not need.
        # The reduced range keeps sums from overflowing on processors without VNNI.
        quantize_dynamic(
            draft / "full.onnx", draft / GRAPH, ["MatMul"], per_channel=True, reduce_range=True
        )
        logging.disable(logging.NOTSET)
        model.tokenizer.backend_tokenizer.save(str(draft / TOKENIZER))
        for file in (TOKENIZER, GRAPH):  # The graph goes last, as the mark of a whole folder.
            (draft / file).replace(folder / file)
