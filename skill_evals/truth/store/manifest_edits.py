"""Turning scorers on and off, and changing the default guidelines, in a manifest of any form."""

from collections.abc import Sequence
from typing import Any

from skill_evals.documents.source import Source
from skill_evals.documents.yaml import edit as yaml_edit
from skill_evals.documents.yaml.data import YamlData
from skill_evals.truth.scoring import registry
from skill_evals.truth.store.layout import TruthLayout
from skill_evals.truth.store.manifest import (
    guidelines_path,
    load_manifest,
    open_manifest,
    scorer_lists,
)
from skill_evals.truth.store.truth_file import FORMAT_VERSION, texts_at
from skill_evals.util.errors import UsageError
from skill_evals.util.files import locked
from skill_evals.util.text import code, listed, suggest


def update_manifest(
    layout: TruthLayout,
    add_scorers: Sequence[str],
    remove_scorers: Sequence[str],
    add_guidelines: Sequence[str],
    remove_guidelines: Sequence[str],
) -> list[str]:
    """Make all the changes or none, and give a sentence for each."""
    with locked(layout.folder):
        file, manifest = open_manifest(layout), load_manifest(layout)
        editor = _Editor(
            {registry.metric_of(n) or n for n in manifest.enabled + manifest.llm_scorers}
        )

        def edit(source: Source) -> Source:
            editor.source = source
            if file.data is None:
                editor.source = yaml_edit.put(source, ["format_version"], FORMAT_VERSION)
            for action, words in (
                (editor.remove_scorer, remove_scorers),
                (editor.add_scorer, add_scorers),
                (editor.remove_guideline, remove_guidelines),
                (editor.add_guideline, add_guidelines),
            ):
                for word in [words] if isinstance(words, str) else words:
                    action(word.strip())
            return editor.source

        file.rewrite(edit)
    return editor.changes


class _Editor:
    def __init__(self, on: set[str]) -> None:
        self.source = Source("")
        self.on = on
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
        if not self._switch_entry(name, True):
            path = self._lists(registry.is_judge(name))[0]
            self.source = yaml_edit.append(self.source, path, [name])
        self.on.add(metric)
        self.changes.append(f"Turned on {code(name)}.")

    def remove_scorer(self, name: str) -> None:
        before, metric = self.source, registry.metric_of(name)
        if not self._switch_entry(name, False):
            paths = self._lists(registry.is_judge(name)) if metric in self.on else []
            for path in dict.fromkeys([*paths, *(p for ps in scorer_lists(self.data) for p in ps)]):
                for index, other in reversed(list(enumerate(self._texts(path)))):
                    if (registry.metric_of(other) or other) == (metric or name):
                        self.source = yaml_edit.remove(self.source, path, index)
        if metric is None and self.source is before:
            raise _no_scorer(name)
        self.on.discard(metric or name)
        is_changed = self.source is not before
        self.changes.append(f"Turned off {code(name)}." if is_changed else f"{code(name)} was off.")

    def add_guideline(self, text: str) -> None:
        if not text:
            raise UsageError("the guideline is empty", "Say what an answer must do.")
        path = self._guidelines()
        if text in self._texts(path):
            self.changes.append(f"This guideline was there already: {text}")
            return
        self.source = yaml_edit.append(self.source, path, [text])
        self.changes.append(f"Added the guideline: {text}")

    def remove_guideline(self, text: str) -> None:
        path = self._guidelines()
        known = [guideline.strip() for guideline in self._texts(path)]
        if text not in known:
            remedy = suggest(text, known, "The subcommand `scorers` lists them.")
            raise UsageError(f"there is no guideline {code(text)}", remedy)
        self.source = yaml_edit.remove(self.source, path, known.index(text))
        self.changes.append(f"Removed the guideline: {text}")

    def _texts(self, path: yaml_edit.Path) -> tuple[str, ...]:
        return texts_at(YamlData(self.source), path)

    def _lists(self, of_judges: bool) -> Sequence[yaml_edit.Path]:
        """A list that the file leaves to the defaults is first written out."""
        if paths := scorer_lists(self.data)[of_judges]:
            return paths
        path = ("scorers", "llm_scorers" if of_judges else "enabled")
        defaults = registry.DEFAULT_JUDGES if of_judges else registry.DEFAULT_SCORERS
        self.source = yaml_edit.put(self.source, path, defaults)
        return [path]

    def _guidelines(self) -> yaml_edit.Path:
        """Guidelines that are one text are first made a list."""
        data = self.data
        path = guidelines_path(data)
        holder = data if len(path) == 1 else data.get("scorers") or {}
        if isinstance(holder.get("default_guidelines"), str):
            self.source = yaml_edit.put(self.source, path, self._texts(path))
        return path

    def _switch_entry(self, name: str, is_on: bool) -> bool:
        """Do it in `scorers` as a list of entries. False if the file has another form."""
        entries = self.data.get("scorers")
        if not isinstance(entries, list):
            return False
        metric, found = registry.metric_of(name), False
        for index, entry in enumerate(entries):
            other = entry["name"] if isinstance(entry, dict) else entry
            if (registry.metric_of(other) or other) != (metric or name):
                continue
            found = True
            if isinstance(entry, dict):
                self.source = yaml_edit.put(self.source, ("scorers", index, "enabled"), is_on)
            else:
                switched = {"name": other, "enabled": is_on}
                self.source = yaml_edit.put(self.source, ("scorers", index), switched)
        if metric and not found:
            added = {"name": name, "enabled": is_on}
            self.source = yaml_edit.append(self.source, ["scorers"], [added])
        return True


def _no_scorer(name: str) -> UsageError:
    known = listed([code(other) for other in registry.SCORERS], "or", most=20)
    return UsageError(
        f"there is no scorer {code(name)}", suggest(name, registry.SCORERS, f"Use {known}.")
    )
