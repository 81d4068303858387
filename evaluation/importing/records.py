"""Reading a file of records, with every problem reported by its line."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import pydantic
from django.conf import settings
from django.core.exceptions import ValidationError

from evaluation.cases import problems
from knowledge.readers.blocks import Unreadable
from knowledge.readers.characters import read_text

Record = TypeVar("Record", bound=pydantic.BaseModel)
Location = Path | zipfile.Path

MAX_PROBLEMS = 10
_LINE = re.compile(r"\S.*")


class RecordFile:
    """Collects problems as it is read, so that one attempt shows several. `check` raises them."""

    def __init__(self, location: Location) -> None:
        self.name = location.name
        self.text = _read(location)
        self._problems: list[str] = []
        self._first_lines: dict[str, int] = {}

    def objects(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each JSON object, with the line it starts on. It may run over several."""
        decoder = json.JSONDecoder(strict=False)
        line, counted, position = 1, 0, 0
        while rest := _LINE.search(self.text, position):
            line += self.text.count("\n", counted, rest.start())
            counted = rest.start()
            try:
                value, position = decoder.raw_decode(self.text, rest.start())
            except (ValueError, RecursionError):
                value, position = None, rest.end()
            if isinstance(value, dict):
                yield line, value
            else:
                self.refuse(line, "This is not a JSON object. Each line needs one whole {…}.")

    def parse(self, kind: type[Record], line: int, fields: dict[str, Any]) -> Record | None:
        try:
            return kind.model_validate(fields)
        except pydantic.ValidationError as error:
            self.refuse(line, problems(error))
            return None

    def claim(self, line: int, key: str) -> None:
        if key in self._first_lines:
            self.refuse(line, f"The id {key!r} is already used on line {self._first_lines[key]}.")
        self._first_lines.setdefault(key, line)

    def refuse(self, line: int, problem: str) -> None:
        self._problems.append(f"{self.name}, line {line}: {problem}")
        if len(self._problems) == MAX_PROBLEMS:
            raise ValidationError([*self._problems, "The lines after that were not checked."])

    def check(self) -> None:
        if self._problems:
            raise ValidationError(self._problems)


def _read(location: Location) -> str:
    try:
        if (megabytes := _size(location) / 2**20) > settings.MAX_EVAL_FILE_MB:
            raise ValidationError(
                f"At {megabytes:,.0f} MB, {location.name} is over the limit of "
                f"{settings.MAX_EVAL_FILE_MB} MB (MAX_EVAL_FILE_MB)."
            )
        return read_text(cast(Path, location))
    except OSError as error:
        raise ValidationError(f"{location.name}: {error.strerror}.") from None
    except (zipfile.BadZipFile, zlib.error, RuntimeError):
        raise ValidationError(f"{location.name} is damaged or locked with a password.") from None
    except Unreadable as refusal:
        raise ValidationError(f"{location.name}: {refusal}") from None


def _size(location: Location) -> int:
    if isinstance(location, Path):
        return location.stat().st_size
    return location.root.getinfo(location.at).file_size
