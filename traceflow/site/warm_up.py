"""Getting the local models onto the disk and into memory before anyone waits for them."""

import gc
import threading
from pathlib import Path

from django.conf import settings

from agents import verifier
from knowledge import search
from knowledge.search import runtime

models_loaded = threading.Event()


def load_models() -> None:
    search.warm_up()
    gc.freeze()  # Or each full collection walks every imported module, and holds someone up.
    models_loaded.set()


def fetch_models() -> None:
    search.warm_up(everything=True)
    verifier.warm_up()


def models_on_disk() -> bool:
    from huggingface_hub import try_to_load_from_cache

    return runtime.is_compiled() and all(
        Path(name).is_dir() or isinstance(try_to_load_from_cache(name, "config.json"), str)
        for name in (settings.RERANK_MODEL, settings.ENTAILMENT_MODEL)
    )
