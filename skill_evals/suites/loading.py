"""Reading case files: those that the user names, and those that the walk came across."""

from __future__ import annotations

import os

from skill_evals.catalog.tree import Tree
from skill_evals.documents import limits
from skill_evals.documents.files import read_named_file
from skill_evals.documents.json_reader import JsonDocument
from skill_evals.documents.source import DocumentError, decode, decode_anyhow
from skill_evals.documents.yaml.data import YamlData
from skill_evals.suites.formats.base import Document
from skill_evals.suites.formats.borrowed import BORROWED
from skill_evals.suites.formats.trigger_cases import TRIGGER_CASES
from skill_evals.suites.trigger_case import Suite

_READERS = (TRIGGER_CASES, *BORROWED)
_BORROWED_NAMES = ("evals.json", "_queries.json", "ground_truth.yaml")


def read_named_suite(path: str, only_ours: bool = False) -> Suite:
    """A file that must be a case file, in any format or only in ours."""
    try:
        document = parse(read_named_file(path, limits.DATA_BYTES), path)
    except DocumentError as error:
        return Suite(path, problems=(error,))
    readers = (reader for reader in _READERS if not only_ours and reader.recognises(document.data))
    return next(readers, TRIGGER_CASES).read(document, path)


def read_found_suite(tree: Tree, path: str) -> Suite | None:
    """A file whose name suggests cases. None if it turns out to be something else."""
    name = os.path.basename(path).lower()
    named_as_ours = "trigger-cases" in name.replace("_", "-")
    data = b""
    try:
        data = tree.read(path, limits.DATA_BYTES)
        document = parse(data, path)
    except DocumentError as error:
        text = decode_anyhow(data).text
        if name.endswith(_BORROWED_NAMES) or '"should_trigger"' in text:
            return Suite(path, problems=(error,), borrowed=True)
        looks_ours = '"cases"' in text and '"expected"' in text
        return Suite(path, problems=(error,)) if named_as_ours or looks_ours else None
    for reader in _READERS:
        if reader.recognises(document.data):
            return reader.read(document, path)
    if named_as_ours and isinstance(document.data, dict) and "cases" in document.data:
        return TRIGGER_CASES.read(document, path)
    return None


def parse(data: bytes, path: str) -> Document:
    """JSON or YAML, as the name says. Raises DocumentError."""
    source = decode(data)
    return YamlData(source) if path.lower().endswith((".yaml", ".yml")) else JsonDocument(source)
