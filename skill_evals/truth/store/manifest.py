"""A skill's `manifest.yaml`: which scorers run, and the gates. All three of its forms are read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from skill_evals.documents.json_reader import Key
from skill_evals.documents.schema import Violation
from skill_evals.truth.scoring import registry
from skill_evals.truth.scoring.forbidden import DEFAULT_FORBIDDEN, plain_entry
from skill_evals.truth.scoring.inputs import Expectations, Forbidden
from skill_evals.truth.snippets.blocks import language_of
from skill_evals.truth.store.layout import ROUTING, TruthLayout
from skill_evals.truth.store.manifest_checks import idle_keys, misnamed_files
from skill_evals.truth.store.truth_file import TruthFile
from skill_evals.util.paths import display
from skill_evals.util.text import code, suggest

Path = tuple[Key, ...]


@dataclass(frozen=True)
class Manifest:
    """A skill's scorers and gates. `enabled` and `llm_scorers` have the known names, as written."""

    path: str
    enabled: tuple[str, ...] = registry.DEFAULT_SCORERS
    llm_scorers: tuple[str, ...] = registry.DEFAULT_JUDGES
    default_guidelines: tuple[str, ...] = ()
    gates: Mapping[str, float] = field(default_factory=lambda: dict(registry.GATES))
    forbidden: tuple[Forbidden, ...] = DEFAULT_FORBIDDEN
    trace: Mapping[str, Any] = field(default_factory=dict)
    source_path: str | None = None
    sync_table: str | None = None
    warnings: tuple[str, ...] = ()

    def uses(self, metric: str) -> bool:
        """Whether a scorer that gives this metric is on."""
        return any(registry.metric_of(name) == metric for name in self.enabled + self.llm_scorers)


def with_manifest(own: Expectations, manifest: Manifest) -> Expectations:
    """A case's expectations, with those that the manifest has for every case."""
    otherwise = () if manifest.uses("default_guidelines") else manifest.default_guidelines
    return replace(
        own,
        guidelines=own.guidelines or otherwise,
        default_guidelines=manifest.default_guidelines,
        forbidden=manifest.forbidden,
        trace={**manifest.trace, **own.trace},
    )


def open_manifest(layout: TruthLayout) -> TruthFile:
    """The file, which may be missing but not malformed."""
    file = TruthFile(layout.existing().file("manifest"), "manifest")
    file.raise_for(file.faults)
    return file


def scorer_lists(data: Mapping[str, Any]) -> tuple[list[Path], list[Path]]:
    """Where the file lists its scorers, and where its judges. Either may be nowhere."""
    if isinstance(data.get("scorers"), list):
        return [], []
    tiers = (data.get("evaluation") or {}).get("scorers") or {}

    def find(key: str, older: tuple[str, ...]) -> list[Path]:
        if key in (data.get("scorers") or {}):
            return [("scorers", key)]
        return [("evaluation", "scorers", tier) for tier in older if tier in tiers]

    return find("enabled", ("tier1", "tier2")), find("llm_scorers", ("tier3",))


def guidelines_path(data: Mapping[str, Any]) -> Path:
    """Where the file has its default guidelines, or would have them."""
    scorers = data.get("scorers") or {}
    at_top = "default_guidelines" in data and "default_guidelines" not in scorers
    if at_top or isinstance(scorers, list):
        return ("default_guidelines",)
    return ("scorers", "default_guidelines")


def load_manifest(layout: TruthLayout) -> Manifest:
    """The settings for a skill. Whatever in the file has no effect gets a warning."""
    file = open_manifest(layout)
    warnings = list(misnamed_files(layout))
    if not file.exists:
        warnings.append(
            f"There is no {display(file.path)}, so the default scorers and gates apply."
        )
    ignored = list(idle_keys(file.data or {}, layout))
    manifest = _read(file, ignored)
    if layout.name == ROUTING:
        manifest = _for_routing(manifest, file, ignored)
    else:
        ignored += _without_scorer(manifest, file.data or {})
    return replace(manifest, warnings=(*warnings, *map(file.describe, ignored)))


def _for_routing(manifest: Manifest, file: TruthFile, ignored: list[Violation]) -> Manifest:
    """The manifest as it applies to the routing cases, whose three scorers always run."""
    data = file.data or {}
    own = {scorer.metric: scorer.name for scorer in registry.ROUTING_SCORERS}
    for path in scorer_lists(data)[0][:1]:
        if {registry.metric_of(name) for name in manifest.enabled} != own.keys():
            message = "has no effect: routing cases get the three routing scorers, and no other"
            ignored.append(Violation(path, message, "List those three, or remove it."))
    for key in data.get("quality_gates") or ():
        name = key.removesuffix("/mean")
        metric = name if name in registry.METRICS else registry.metric_of(name)
        if metric and metric not in own:
            message = "is no metric of routing, so it gates nothing"
            ignored.append(Violation(("quality_gates", key), message, "Remove it."))
    return replace(
        manifest,
        enabled=tuple(own.values()),
        llm_scorers=(),
        gates={name: minimum for name, minimum in manifest.gates.items() if name in own},
        forbidden=(),
    )


def _without_scorer(manifest: Manifest, data: Mapping[str, Any]) -> Iterator[Violation]:
    """The settings of scorers that are off."""
    if data.get("forbidden_apis") and not manifest.uses("no_hallucinated_apis"):
        fix = "Turn on `no_hallucinated_apis`."
        yield Violation(("forbidden_apis",), "is not checked, since its scorer is off", fix)
    is_judged = manifest.uses("guidelines") or manifest.uses("default_guidelines")
    if manifest.default_guidelines and not is_judged:
        fix = "Turn on `Guidelines` or `guidelines_from_expectations`."
        yield Violation(guidelines_path(data), "is not checked, since its scorers are off", fix)


def _read(file: TruthFile, ignored: list[Violation]) -> Manifest:
    data = file.data or {}
    scorers = data.get("scorers") or {}
    guidelines = file.texts(*guidelines_path(data))
    if isinstance(scorers, list):
        chosen, criteria = _from_entries(file, scorers, ignored)
        guidelines += criteria
    else:
        chosen = []
        defaults = (registry.DEFAULT_SCORERS, registry.DEFAULT_JUDGES)
        for paths, default in zip(scorer_lists(data), defaults, strict=True):
            known = [name for path in paths for name in _known(file, path, ignored)]
            chosen += known if paths else default
    nested = scorers.get("trace_expectations") if isinstance(scorers, dict) else None
    gates = _gates(file, data.get("quality_gates") or {}, ignored)
    return Manifest(
        path=file.path,
        enabled=tuple(name for name in dict.fromkeys(chosen) if not registry.is_judge(name)),
        llm_scorers=tuple(name for name in dict.fromkeys(chosen) if registry.is_judge(name)),
        default_guidelines=guidelines,
        gates=gates,
        forbidden=tuple(_forbidden(file)) if "forbidden_apis" in data else DEFAULT_FORBIDDEN,
        trace=nested or data.get("trace_expectations") or {},
        source_path=(data.get("skill") or {}).get("source_path"),
        sync_table=data.get("sync_table"),
    )


def _unknown(path: Path, name: str) -> Violation:
    remedy = suggest(name, registry.SCORERS, "The subcommand `scorers` lists those that there are.")
    return Violation(path, f"is {code(name)}, which is no scorer and is left out", remedy)


def _known(file: TruthFile, path: Path, ignored: list[Violation]) -> list[str]:
    given = file.texts(*path)
    ignored += [_unknown((*path, i), n) for i, n in enumerate(given) if not registry.metric_of(n)]
    return [name for name in given if registry.metric_of(name)]


def _from_entries(
    file: TruthFile, entries: list[Any], ignored: list[Violation]
) -> tuple[list[str], tuple[str, ...]]:
    """The scorers and guidelines of `scorers` as a list, whose entries change the defaults."""
    chosen = [*registry.DEFAULT_SCORERS, *registry.DEFAULT_JUDGES]
    criteria: tuple[str, ...] = ()
    for index, given in enumerate(entries):
        entry = given if isinstance(given, dict) else {"name": given}
        name = entry["name"]
        is_on = entry.get("enabled", True)
        if metric := registry.metric_of(name):
            chosen = [other for other in chosen if registry.metric_of(other) != metric]
            if is_on:
                chosen.append(name)
            if is_on and entry.get("guidelines"):
                message = f"is not read for the scorer {code(name)}"
                fix = "Put them under `default_guidelines`."
                ignored.append(Violation(("scorers", index, "guidelines"), message, fix))
        elif is_on and entry.get("guidelines") and entry.get("type") != "trace":  # for the judge
            criteria += file.texts("scorers", index, "guidelines")
            chosen.append("Guidelines")
        elif is_on:
            ignored.append(_unknown(("scorers", index), name))
    return chosen, criteria


def _gates(file: TruthFile, given: Mapping[str, Any], ignored: list[Violation]) -> dict[str, float]:
    gates = dict(registry.GATES)
    for key, minimum in given.items():
        name = key.removesuffix("/mean")
        path = ("quality_gates", key)
        metric = name if name in registry.METRICS else registry.metric_of(name)
        if metric is None:
            otherwise = "See `references/ground-truth.md` for the names."
            remedy = suggest(name, registry.METRICS, otherwise)
            ignored.append(Violation(path, "is no metric, so it gates nothing", remedy))
        elif type(minimum) in (int, float) and 0 <= minimum <= 1:
            gates[metric] = float(minimum)
        else:
            shown = code(file.as_typed(minimum, *path))
            remedy = "Give a number from 0 to 1, such as 0.9."
            file.raise_for([Violation(path, f"is {shown}", remedy)])
    return gates


def _forbidden(file: TruthFile) -> Iterator[Forbidden]:
    for index, item in enumerate(file.data["forbidden_apis"] or ()):
        if isinstance(item, str):
            yield plain_entry(item)
        else:
            language = language_of(item.get("language", ""))
            place = file.place("forbidden_apis", index)
            pattern = item["pattern"]
            yield Forbidden(pattern, pattern, item.get("reason", ""), language, place)
