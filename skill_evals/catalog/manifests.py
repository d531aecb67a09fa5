"""The files that describe plugins: where they lie, and whether they can be used."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from skill_evals.catalog.tree import Tree
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.json_reader import Key
from skill_evals.documents.source import DocumentError
from skill_evals.util.regex import lazy
from skill_evals.util.text import letters, misspelt, visible

MANIFEST = "plugin.json"
MANIFEST_FOLDERS = (".claude-plugin", ".codex-plugin", ".cursor-plugin")
MARKETPLACE = (".claude-plugin", "marketplace.json")
GEMINI_MANIFEST = "gemini-extension.json"
# A manifest right in the plugin's folder is one of Agent Plugins if its `$schema` starts so.
AGENT_PLUGINS = "https://agent-plugins.org/schemas/"

# The folders in which some agent looks for each file.
_PLACES = {
    MANIFEST: (*MANIFEST_FOLDERS, ".plugin", ".github/plugin"),
    MARKETPLACE[1]: (".claude-plugin", ".cursor-plugin", ".agents/plugins", ".github/plugin"),
}
_DATA_SUFFIX = lazy(r"(?i)(?:json[c5]?|ya?ml)(?:\.txt)?\s*")
_KINDS: Mapping[type, str] = {
    dict: "an object",
    list: "a list",
    str: "a string",
    int: "a number",
    float: "a number",
    bool: "true or false",
    type(None): "null",
}
_Shape = Mapping[str, tuple[type, ...]]
# The keys that are read here. A number is read as a version, though agents want a string.
_PLUGIN: _Shape = {"name": (str,), "version": (str, int, float), "skills": (str, list, dict)}
_ENTRY: _Shape = {**_PLUGIN, "source": (str, dict)}


def is_manifest(tree: Tree, path: str) -> bool:
    """Whether an agent would take the file for a manifest or a marketplace, by name and place."""
    folder, name = os.path.split(path)
    if name == GEMINI_MANIFEST or name in _names_read_in(folder):
        return True
    if name != MANIFEST:
        return False
    # Many programs have a plugin.json.
    file = DataFile(path, read=tree.read)
    if isinstance(file.data, dict):
        return str(file.data.get("$schema")).startswith(AGENT_PLUGINS)
    return AGENT_PLUGINS in file.text or tree.is_folder(os.path.join(folder, "skills"))


def misnamed_manifest(tree: Tree, path: str) -> DocumentError | None:
    """The problem of a file that has nearly a manifest's name or place, where that is missing."""
    folder, name = os.path.split(path)
    above, holder = os.path.split(folder)
    stem, _, suffixes = name.partition(".")
    if not _DATA_SUFFIX.fullmatch(suffixes):  # as plugin.schema.json, or a template
        return None
    if holder.startswith(".") and name in _PLACES and name not in _names_read_in(folder):
        spelling = letters(holder).removesuffix("s")
        place = next((known for known in MANIFEST_FOLDERS if letters(known) == spelling), None)
        if place and not tree.exists(os.path.join(above, place, name)):
            message = f"the folder is called {visible(holder)}, and agents look in `{place}`"
            return DocumentError("unreadable", message, "Rename it.")
    known = _names_read_in(folder)
    if letters(stem) == "geminiextension" and tree.is_folder(os.path.join(folder, "skills")):
        known = [GEMINI_MANIFEST]
    meant = misspelt(f"{stem}.json", known)
    if meant in (None, name) or meant in (entries := tree.entries(folder)):
        return None
    if letters(f"{stem}.json") != letters(meant) and not entries.keys().isdisjoint(known):
        return None  # beside a marketplace, plugins.json may be a list of the author's own
    message = f"the file is called {visible(name)}, and agents look for `{meant}`"
    return DocumentError("unreadable", message, "Rename it.")


def manifest_problems(file: DataFile) -> list[DocumentError]:
    """Why a manifest or marketplace cannot be used. Each has as its subject the key at fault."""
    if file.error:
        return [file.error]
    if not isinstance(file.data, dict):
        return [_wrong_type(file, (), file.data, dict)]
    if os.path.basename(file.path) != MARKETPLACE[1]:
        return list(_wrong_types(file, (), file.data, _PLUGIN))
    return list(_marketplace_problems(file))


def _names_read_in(folder: str) -> list[str]:
    place = folder.replace(os.sep, "/")
    return [name for name in _PLACES if place.endswith(tuple(f"/{p}" for p in _PLACES[name]))]


def _marketplace_problems(file: DataFile) -> Iterator[DocumentError]:
    if "plugins" not in file.data:
        yield _missing(file, (), file.data, "plugins")
        return
    entries = file.data["plugins"]
    if not isinstance(entries, list):
        yield _wrong_type(file, ("plugins",), entries, list)
        return
    if isinstance(metadata := file.data.get("metadata"), dict):
        yield from _wrong_types(file, ("metadata",), metadata, {"pluginRoot": (str,)})
    for index, entry in enumerate(entries):
        path = ("plugins", index)
        if not isinstance(entry, dict):
            yield _wrong_type(file, path, entry, dict)
        elif entry.get("source") is None:
            yield _missing(file, path, entry, "source")
        else:
            yield from _wrong_types(file, path, entry, _ENTRY)


def _wrong_types(
    file: DataFile, path: tuple[Key, ...], data: Mapping[str, Any], shape: _Shape
) -> Iterator[DocumentError]:
    for key, kinds in shape.items():
        if data.get(key) is not None and type(data[key]) not in kinds:
            yield _wrong_type(file, (*path, key), data[key], kinds[0])


def _wrong_type(file: DataFile, path: tuple[Key, ...], value: object, kind: type) -> DocumentError:
    problem = file.problem(path, f"is {_KINDS[type(value)]}", f"Make it {_KINDS[kind]}.")
    problem.subject = next((key for key in reversed(path) if isinstance(key, str)), "")
    return problem


def _missing(
    file: DataFile, path: tuple[Key, ...], data: Mapping[str, Any], key: str
) -> DocumentError:
    typo = next((name for name in data if name != key and misspelt(name, [key])), None)
    fix = f"Rename {visible(typo)} to `{key}`." if typo else "Add it."
    problem = file.problem(path, f"has no `{key}`", fix)
    problem.subject = key
    return problem
