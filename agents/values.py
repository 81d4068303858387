from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Immutable data that is stored as JSON and reloads exactly."""

    model_config = ConfigDict(frozen=True, extra="forbid")
