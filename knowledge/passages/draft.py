from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Draft:
    """A passage before it is stored."""

    page: int
    section: int
    heading: str
    text: str
    codes: tuple[str, ...]
    notices: tuple[str, ...]
