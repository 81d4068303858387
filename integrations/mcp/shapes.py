"""Tools and results in the SDK's types."""

from typing import Any

from mcp import types
from pydantic import BaseModel


def described(
    name: str, description: str, *arguments: type[BaseModel], read_only: bool = True
) -> types.Tool:
    """A tool that takes the fields of all the given models."""
    schemas = [each.model_json_schema() for each in arguments]
    return types.Tool(
        name=name,
        description=description,
        input_schema={
            "type": "object",
            "required": [field for each in schemas for field in each.get("required", [])],
            "properties": {k: v for each in schemas for k, v in each["properties"].items()},
            "$defs": {k: v for each in schemas for k, v in each.get("$defs", {}).items()},
        },
        annotations=types.ToolAnnotations(read_only_hint=read_only, destructive_hint=False),
    )


def said(text: str, **more: Any) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], **more)
