"""The files that describe plugins: where they lie, and whether they can be used."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from skill_evals.catalog.tree import Tree
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.json_reader import Key
from skill_evals.documents.source import DocumentError
from skill_evals.model.plugin_loaders import MANIFEST_PLACES, MARKETPLACE_PLACES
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
    name: tuple(os.path.dirname(place) for place in places if "/" in place)
    for name, places in ((MANIFEST, MANIFEST_PLACES), (MARKETPLACE[1], MARKETPLACE_PLACES))
}
_DATA_SUFFIX = lazy(r"(?i)(?:json[c5]?|ya?ml)(?:\.txt)?\s*")
KINDS: Mapping[type, str] = {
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
    if name == MARKETPLACE[1] and tree.exists(os.path.join(folder, ".git")):
        text = DataFile(path, read=tree.read).text
        return '"plugins"' in text and '"source"' in text
    if name != MANIFEST:
        return False
    # Many programs have a plugin.json.
    file = DataFile(path, read=tree.read)
    if isinstance(file.data, dict):
        return is_portable(file.data) or _names_components(file.data)
    return AGENT_PLUGINS in file.text or tree.is_folder(os.path.join(folder, "skills"))


def is_portable(data: Mapping[str, Any]) -> bool:
    """Whether a root manifest follows the Agent Plugins specification."""
    return str(data.get("$schema")).startswith(AGENT_PLUGINS)


def _names_components(data: Mapping[str, Any]) -> bool:
    """Whether it gives paths of skills or agents, as a root manifest for Copilot may."""
    values = [data.get("skills"), data.get("agents")]
    paths = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return "name" in data and any(isinstance(path, str) for path in paths)


def home_of(path: str) -> str:
    """The folder of the plugin or marketplace that a file describes."""
    folder, name = os.path.split(path)
    for place in _PLACES.get(name, ()):
        if folder.replace(os.sep, "/").endswith(f"/{place}"):
            return os.path.dirname(folder[: -len(place)])
    return folder


def written_source(entry: Mapping[str, Any]) -> str | None:
    """The `source` of a marketplace's entry, unless that is an object for a remote plugin."""
    source = entry.get("source")
    if isinstance(source, dict) and source.get("source") == "local":
        source = source.get("path")
    return source if isinstance(source, str) else None


def plugin_root(marketplace: Mapping[str, Any]) -> str:
    """The folder that a marketplace puts before its sources, or nothing."""
    metadata = marketplace.get("metadata")
    root = metadata.get("pluginRoot") if isinstance(metadata, dict) else None
    return root if isinstance(root, str) else ""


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
        yield missing_key(file, (), file.data, "plugins")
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
            yield missing_key(file, path, entry, "source")
        else:
            yield from _wrong_types(file, path, entry, _ENTRY)


def _wrong_types(
    file: DataFile, path: tuple[Key, ...], data: Mapping[str, Any], shape: _Shape
) -> Iterator[DocumentError]:
    for key, kinds in shape.items():
        if data.get(key) is not None and type(data[key]) not in kinds:
            yield _wrong_type(file, (*path, key), data[key], kinds[0])


def _wrong_type(file: DataFile, path: tuple[Key, ...], value: object, kind: type) -> DocumentError:
    problem = file.problem(path, f"is {KINDS[type(value)]}", f"Make it {KINDS[kind]}.")
    problem.subject = next((key for key in reversed(path) if isinstance(key, str)), "")
    return problem


def missing_key(
    file: DataFile, path: tuple[Key, ...], data: Mapping[str, Any], key: str
) -> DocumentError:
    """The problem of the object at `path`, which lacks `key`."""
    typo = next((name for name in data if name != key and misspelt(name, [key])), None)
    fix = f"Rename {visible(typo)} to `{key}`." if typo else "Add it."
    problem = file.problem(path, f"has no `{key}`", fix)
    problem.subject = key
    return problem
