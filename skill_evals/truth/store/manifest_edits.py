"""Turning scorers on and off, and changing the default guidelines, in a manifest of any form."""

from collections.abc import Sequence
from typing import Any

from skill_evals.documents.source import Source
from skill_evals.documents.yaml import edit
from skill_evals.documents.yaml.data import YamlData
from skill_evals.truth.scoring import registry
from skill_evals.truth.store.layout import TruthLayout
from skill_evals.truth.store.manifest import (
    Manifest,
    guidelines_path,
    load_manifest,
    open_manifest,
    scorer_lists,
)
from skill_evals.truth.store.truth_file import texts_at
from skill_evals.util.edits import FileEdits, edit_files
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, listed, suggest


def update_manifest(
    layout: TruthLayout,
    add_scorers: Sequence[str],
    remove_scorers: Sequence[str],
    add_guidelines: Sequence[str],
    remove_guidelines: Sequence[str],
) -> list[str]:
    """Make all the changes or none, and give a sentence for each."""

    def update(edits: FileEdits) -> list[str]:
        file = open_manifest(layout)
        editor = _ManifestEditor(load_manifest(layout))

        def apply(source: Source) -> Source:
            editor.source = source
            for action, words in (
                (editor.remove_scorer, remove_scorers),
                (editor.add_scorer, add_scorers),
                (editor.remove_guideline, remove_guidelines),
                (editor.add_guideline, add_guidelines),
            ):
                for word in [words] if isinstance(words, str) else words:
                    action(word.strip())
            return editor.source

        file.rewrite(edits, apply)
        return editor.changes

    return edit_files(update)


class _ManifestEditor:
    """A manifest's text under edit, the metrics that are `on`, and the `changes` so far."""

    def __init__(self, manifest: Manifest) -> None:
        self.source = Source("")
        self.on = set(map(_key, manifest.enabled + manifest.llm_scorers))
        self.changes: list[str] = []

    @property
    def data(self) -> Any:
        return YamlData(self.source).data

    def add_scorer(self, name: str) -> None:
        metric = registry.metric_of(name)
        if metric is None:
            raise _no_scorer(name)
        if metric in self.on:
            self.changes.append(f"{code(name)} was on already.")
            return
        if not self._switch_entry(name, is_on=True):
            path = self._lists(registry.is_judge(name))[0]
            self.source = edit.append(self.source, path, [name])
        self.on.add(metric)
        self.changes.append(f"Turned on {code(name)}.")

    def remove_scorer(self, name: str) -> None:
        before = self.source
        metric = registry.metric_of(name)
        if not self._switch_entry(name, is_on=False):
            paths = self._lists(registry.is_judge(name)) if metric in self.on else []
            for path in dict.fromkeys([*paths, *(p for ps in scorer_lists(self.data) for p in ps)]):
                for index, other in reversed(list(enumerate(self._texts(path)))):
                    if _key(other) == _key(name):
                        self.source = edit.remove(self.source, path, index)
        if metric is None and self.source is before:
            raise _no_scorer(name)
        self.on.discard(_key(name))
        is_changed = self.source is not before
        self.changes.append(f"Turned off {code(name)}." if is_changed else f"{code(name)} was off.")

    def add_guideline(self, text: str) -> None:
        if not text:
            raise UsageError("the guideline is empty", "Say what an answer must do.")
        path = self._guidelines()
        if text in self._texts(path):
            self.changes.append(f"This guideline was there already: {text}")
            return
        self.source = edit.append(self.source, path, [text])
        self.changes.append(f"Added the guideline: {text}")

    def remove_guideline(self, text: str) -> None:
        path = self._guidelines()
        known = [guideline.strip() for guideline in self._texts(path)]
        if text not in known:
            remedy = suggest(text, known, "The subcommand `scorers` lists them.")
            raise UsageError(f"there is no guideline {code(text)}", remedy)
        self.source = edit.remove(self.source, path, known.index(text))
        self.changes.append(f"Removed the guideline: {text}")

    def _texts(self, path: edit.Path) -> tuple[str, ...]:
        return texts_at(YamlData(self.source), path)

    def _lists(self, of_judges: bool) -> Sequence[edit.Path]:
        """Where the scorers or judges are listed. Defaults are first written out."""
        if paths := scorer_lists(self.data)[of_judges]:
            return paths
        path = ("scorers", "llm_scorers" if of_judges else "enabled")
        defaults = registry.DEFAULT_JUDGES if of_judges else registry.DEFAULT_SCORERS
        self.source = edit.put(self.source, path, defaults)
        return [path]

    def _guidelines(self) -> edit.Path:
        """Where the guidelines are. If they are one text, it is first made a list."""
        data = self.data
        path = guidelines_path(data)
        holder = data if len(path) == 1 else data.get("scorers") or {}
        if isinstance(holder.get("default_guidelines"), str):
            self.source = edit.put(self.source, path, self._texts(path))
        return path

    def _switch_entry(self, name: str, is_on: bool) -> bool:
        """Turn a scorer on or off in `scorers` as a list. False if the file has another form."""
        entries = self.data.get("scorers")
        if not isinstance(entries, list):
            return False
        names = [entry["name"] if isinstance(entry, dict) else entry for entry in entries]
        matches = [index for index, other in enumerate(names) if _key(other) == _key(name)]
        for index in matches:
            if isinstance(entries[index], dict):
                self.source = edit.put(self.source, ("scorers", index, "enabled"), is_on)
            else:
                switched = {"name": names[index], "enabled": is_on}
                self.source = edit.put(self.source, ("scorers", index), switched)
        if registry.metric_of(name) and not matches:
            self.source = edit.append(self.source, ["scorers"], [{"name": name, "enabled": is_on}])
        return True


def _key(name: str) -> str:
    """What all the names of one scorer share: its metric. An unknown name is its own key."""
    return registry.metric_of(name) or name


def _no_scorer(name: str) -> UsageError:
    known = listed([code(other) for other in registry.SCORERS], "or", most=20)
    remedy = suggest(name, registry.SCORERS, f"Use {known}.")
    return UsageError(f"there is no scorer {code(name)}", remedy)
