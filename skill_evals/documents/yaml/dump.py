"""Plain data as YAML text that means the same under YAML 1.1 and 1.2."""

import sys
from typing import Any

import yaml

from skill_evals.util.regex import lazy

_UNSAFE_IN_A_BLOCK = lazy("[\r\x85\u2028\u2029\ufeff]|\\A\\s|\\n[^\\S\\n]*\\n\\Z")
_LIKE_A_NUMBER = lazy(r"[-+.]?[0-9]")
_SURROGATE = lazy("[\ud800-\udfff]")


class _Dumper(yaml.SafeDumper):
    """A dumper that indents lists under their key, and makes no aliases."""

    blocks = True

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


class _QuotingDumper(_Dumper):
    blocks = False


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    style = None
    if _UNSAFE_IN_A_BLOCK.search(text) or ("\n" in text and not dumper.blocks):
        style = '"'
    elif "\n" in text:
        style = "|"
    elif _LIKE_A_NUMBER.match(text):
        style = '"'
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _represent_text)


def storable(data: Any) -> Any:
    """The data as it will read back: tuples are lists, and YAML has no lone surrogates."""
    if isinstance(data, dict):
        return {storable(key): storable(value) for key, value in data.items()}
    if isinstance(data, (list, tuple)):
        return [storable(item) for item in data]
    return _SURROGATE.sub("\ufffd", data) if isinstance(data, str) else data


def block_text(data: object, indent: int = 0, blocks: bool = True) -> str:
    """The data as whole lines. With `blocks`, a text of several lines is written as those lines."""
    text = _dump(data, _Dumper if blocks else _QuotingDumper, flow=False)
    return "".join(f"{' ' * indent}{line}\n" if line else "\n" for line in text.split("\n")[:-1])


def flow_text(data: object) -> str:
    """The data on one line, which is as valid between brackets as after a key."""
    return _dump([data], _QuotingDumper, flow=True).strip()[1:-1]


def _dump(data: object, dumper: type[_Dumper], flow: bool) -> str:
    return yaml.dump(
        storable(data),
        Dumper=dumper,
        default_flow_style=flow,
        sort_keys=False,
        allow_unicode=True,
        width=sys.maxsize,
    )
