"""Getting the local models onto the disk and into memory before anyone waits for them."""

import gc
import threading

from django.conf import settings

from agents import verifier
from knowledge import search
from knowledge.inference.compiled import is_compiled
from knowledge.search.adapter import encoder_name

models_loaded = threading.Event()


def load_models() -> None:
    search.warm_up()
    gc.freeze()  # Or each full collection walks every imported module, and holds someone up.
    models_loaded.set()


def fetch_models() -> None:
    search.warm_up(everything=True)
    verifier.warm_up()


def models_on_disk() -> bool:
    return all(map(is_compiled, [encoder_name(), settings.RERANK_MODEL, settings.ENTAILMENT_MODEL]))
