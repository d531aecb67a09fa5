"""What a manifest says to no effect."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from skill_evals.documents.schema import Violation
from skill_evals.documents.unread_keys import KeyCheck
from skill_evals.truth.scoring.forbidden import NOT_SEARCHED
from skill_evals.truth.scoring.traces import FOREIGN_TRACE_KEYS, TRACE_TABLES
from skill_evals.truth.snippets.blocks import language_of
from skill_evals.truth.store.layout import TruthLayout, near_names
from skill_evals.util.paths import display
from skill_evals.util.text import code, suggest

_KEYS = KeyCheck(
    "truth-manifest",
    closed=("scorers", "forbidden_apis", *TRACE_TABLES),
    foreign=("datasets", "skill_name", "weight", *FOREIGN_TRACE_KEYS),
)
_LANGUAGES = re.findall(
    r"\S+",
    "python sql shell yaml json scala r java kotlin javascript js jsx typescript ts tsx go rust "
    "ruby c cpp csharp php swift powershell hcl terraform dockerfile toml ini xml html css",
)


def idle_keys(data: Mapping[str, Any], layout: TruthLayout) -> Iterator[Violation]:
    """Keys that are misspelt, misplaced or beaten by another, and values that match nothing."""
    yield from _KEYS.unread(data)
    yield from _given_twice(data)
    for index, entry in enumerate(data.get("forbidden_apis") or ()):
        if isinstance(entry, dict) and (written := entry.get("language", "").strip()):
            yield from _language_fault(("forbidden_apis", index, "language"), written)
    stated = (data.get("skill") or {}).get("source_path")
    if stated and not os.path.isdir(os.path.join(layout.root, stated)):
        message = f"is {code(stated)}, which is no folder, so the skill is looked for by name"
        yield Violation(("skill", "source_path"), message, "Give it from the folder of `.test`.")


def misnamed_files(layout: TruthLayout) -> Iterator[str]:
    """A warning for each file that has nearly the name of one of a skill's."""
    for path in map(layout.file, ("ground_truth", "manifest", "candidates", "baseline")):
        for near in near_names(path):
            yield f"{display(near)} is not read: only `{os.path.basename(path)}` is."


def _given_twice(data: Mapping[str, Any]) -> Iterator[Violation]:
    scorers = data.get("scorers") or {}
    tiers = (data.get("evaluation") or {}).get("scorers") or {}
    fix = "Keep one of the two."
    for tier, key in (("tier1", "enabled"), ("tier2", "enabled"), ("tier3", "llm_scorers")):
        if tiers.get(tier) and (isinstance(scorers, list) or key in scorers):
            yield Violation(("evaluation", "scorers", tier), "is not read beside `scorers`", fix)
    if isinstance(scorers, dict):
        if data.get("default_guidelines") and "default_guidelines" in scorers:
            yield Violation(("default_guidelines",), "is not read beside that of `scorers`", fix)
        if data.get("trace_expectations") and scorers.get("trace_expectations"):
            yield Violation(("trace_expectations",), "is not read beside that of `scorers`", fix)


def _language_fault(path: tuple[str, int, str], written: str) -> Iterator[Violation]:
    language = language_of(written)
    if language in NOT_SEARCHED:
        message = f"is {code(written)}, and such blocks are not searched"
        yield Violation(path, message, "Name a language of code, or leave the key out.")
    elif language not in _LANGUAGES or not re.fullmatch(r"[\w+#-]+", written):
        message = f"is {code(written)}, so the entry holds only for blocks tagged {code(language)}"
        fix = suggest(written, _LANGUAGES, "Name one language, or leave the key out for all.", 0.8)
        yield Violation(path, message, fix)
