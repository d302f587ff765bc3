"""Taking text out of a payload whose shape cannot be relied on."""

_DEEPEST = 20


def field(payload: object, name: str) -> str:
    value = payload.get(name) if isinstance(payload, dict) else None
    return value if isinstance(value, str) else ""


def flatten(value: object, depth: int = 0) -> str:
    """A value as `name: value` lines. Unlike JSON, that leaves its strings as they were written."""
    if isinstance(value, str):
        return value
    if depth > _DEEPEST:
        return "…"
    if isinstance(value, list):
        return "\n".join(filter(None, (flatten(item, depth + 1) for item in value)))
    if not isinstance(value, dict):
        return "" if value is None else str(value)
    if value.get("type") == "image" or (value.get("type") == "text" and "text" in value):
        return field(value, "text")  # a content block
    parts = ((name, flatten(item, depth + 1)) for name, item in value.items())
    return "\n".join(f"{name}: {text}" for name, text in parts if text)
