"""The shape that Codex demands of `agents/openai.yaml`. It drops a file that has any other.

These facts rest on runs of version 0.177.3, and on its source.
"""

from collections.abc import Mapping
from typing import Literal, TypeAlias

# A mapping has these keys, and any others are harmless. A list holds the shape of its items, and
# a tuple the words to choose from. Any scalar passes for text.
Shape: TypeAlias = (
    Mapping[str, "Shape"] | list["Shape"] | tuple[str, ...] | Literal["text", "boolean", "number"]
)

_INTERFACE = "display_name short_description icon_small icon_large brand_color default_prompt"
_TOOL = "type value description transport command url"
_PRODUCTS = ("codex", "chatgpt", "atlas", "CODEX", "CHATGPT", "ATLAS")


def _texts(keys: str) -> dict[str, Shape]:
    return dict.fromkeys(keys.split(), "text")


SETTINGS: Shape = {
    "interface": _texts(_INTERFACE),
    "dependencies": {
        "tools": [{**_texts(_TOOL), "oauth": {"callbackPort": "number", "callback_port": "number"}}]
    },
    "policy": {"allow_implicit_invocation": "boolean", "products": [_PRODUCTS]},
}
