"""Getting the local models onto the disk and into memory before anyone waits for them."""

import gc
import os
import threading
from pathlib import Path

from django.conf import settings

from agents import verifier
from knowledge import search

models_loaded = threading.Event()


def use_one_thread() -> None:
    """One short text gains little from more, and they stall one another on a busy machine."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def load_models() -> None:
    search.warm_up()
    gc.freeze()  # Or each full collection walks all of torch, and holds someone up for 200 ms.
    models_loaded.set()


def fetch_models() -> None:
    search.warm_up(everything=True)
    verifier.warm_up()


def models_on_disk() -> bool:
    from huggingface_hub import try_to_load_from_cache

    return all(
        Path(name).is_dir() or isinstance(try_to_load_from_cache(name, "config.json"), str)
        for name in (settings.EMBEDDING_MODEL, settings.RERANK_MODEL, settings.ENTAILMENT_MODEL)
    )
