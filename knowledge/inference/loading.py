"""Loading a model as its makers published it."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.core.exceptions import ImproperlyConfigured

Model = TypeVar("Model")


def load(kind: Callable[..., Model], name: str) -> Model:
    """Loads a sentence-transformers model, contacting the hub only if it is not on disk."""
    from transformers.utils import logging

    options: dict[str, Any] = {"device": "cpu", "model_kwargs": {"dtype": "float32"}}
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
