"""Loading local models: from disk, once per process, in the fastest precision the CPU has."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from django.core.exceptions import ImproperlyConfigured

Model = TypeVar("Model")

# Loading sets torch's default precision for the whole process, so two loads must never overlap.
_loading = threading.Lock()


def load(kind: Callable[..., Model], name: str, **options: Any) -> Model:
    """Loads a sentence-transformers model, contacting the hub only if it is not on disk."""
    with _loading:
        model: Model = _load_once(kind, name, **options)
    return model


def has_bf16() -> bool:
    import torch

    return torch.cpu._is_avx512_bf16_supported()


@cache
def _load_once(
    kind: Callable[..., Any], name: str, full_precision: bool = False, **options: Any
) -> Any:
    import torch  # Takes seconds, which commands that need no model should not pay.
    from transformers.utils import logging

    halved = not full_precision and has_bf16()
    precision = torch.bfloat16 if halved else torch.float32
    options |= {"device": "cpu", "model_kwargs": {"dtype": precision}}
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return kind(name, local_files_only=True, **options)
    except OSError:
        # A download takes long enough to need a bar.
        logging.enable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return kind(name, **options)
    except OSError as error:
        raise ImproperlyConfigured(
            f"The model {name} is not on disk and could not be downloaded: connect to "
            "huggingface.co once, or set its setting to a folder that holds it."
        ) from error
