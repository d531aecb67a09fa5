"""Collects `*.skilltest.yaml`. Nothing else of the package is imported until one is found."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from skill_evals.sdk import Report

_SUFFIXES = (".skilltest.yaml", ".skilltest.yml")
_SWITCH = "SKILLTEST_RUN"
_SKIPPED = f"runs a paid agent: add --skilltest, or set {_SWITCH}=1"


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("skilltest", "skill tests on real agents").addoption
    add("--skilltest", action="store_true", help="run the skill tests, which cost money")
    for flag, noun in (("--skilltest-agent", "agent"), ("--skilltest-model", "model")):
        add(flag, action="append", metavar="NAME", help=f"the {noun} to run them on; repeatable")
    add("--skilltest-config", metavar="FILE", help="their settings (default: skilltest.yaml)")
    add("--skilltest-transcripts", metavar="DIR", help="keep each run's transcript in this folder")
    parser.addini("skilltest_platforms", "The agents to run skill tests on", type="args")
    parser.addini("skilltest_models", "The models to run skill tests on", type="args")
    parser.addini("skilltest_config", "The settings file of skill tests")
    parser.addini("skilltest_provider", "A program that speaks skilltest's provider protocol")
    parser.addini("skilltest_bin", "Not used")


def pytest_configure(config: pytest.Config) -> None:
    """Turn options into variables, so that they reach `run_skill` in any test, on any worker."""
    config.addinivalue_line("markers", f"skilltest: a test that {_SKIPPED}")
    variables = pytest.MonkeyPatch()
    config.add_cleanup(variables.undo)
    for key, flag in (("platforms", "agent"), ("models", "model"), ("provider", "")):
        if chosen := config.getoption(f"skilltest_{flag}", None):
            variables.setenv(f"SKILL_EVALS_TEST_{key.upper()}", ",".join(chosen))
        from_ini = config.getini(f"skilltest_{key}")
        if from_ini and f"SKILLTEST_{key.upper()}" not in os.environ:
            variables.setenv(f"SKILLTEST_{key.upper()}", json.dumps(from_ini) if flag else from_ini)
    if named := config.getoption("skilltest_transcripts"):
        variables.setenv("SKILL_EVALS_TEST_TRANSCRIPTS", str(config.invocation_params.dir / named))
    if named := config.getoption("skilltest_config"):
        variables.setenv("SKILLTEST_CONFIG", str(config.invocation_params.dir / named))
    elif (named := config.getini("skilltest_config")) and "SKILLTEST_CONFIG" not in os.environ:
        variables.setenv("SKILLTEST_CONFIG", str(config.rootpath / named))


def pytest_collect_file(parent: pytest.Collector, file_path: Path) -> CaseFile | None:
    if file_path.name.endswith(_SUFFIXES):
        return CaseFile.from_parent(parent, path=file_path)
    return None


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if config.getoption("skilltest") or os.environ.get(_SWITCH) == "1":
        return
    for item in items:
        is_unusable = isinstance(item, CaseItem) and item.problem  # finding that out costs nothing
        if item.get_closest_marker("skilltest") and not is_unusable:
            item.add_marker(pytest.mark.skip(reason=_SKIPPED))


class CaseFile(pytest.File):
    """The file of one case. A mistake in it fails its own item, and the collection goes on."""

    def collect(self) -> Iterator[CaseItem]:
        from skill_evals.sdk.errors import SkilltestUsageError
        from skill_evals.sdk.session import Session

        try:
            _, [loaded], _ = Session(self.path, cwd=self.config.rootpath).prepare()
            item = CaseItem.from_parent(self, name=str(loaded.case.id))
        except SkilltestUsageError as error:
            item = CaseItem.from_parent(self, name=self.path.stem)
            item.problem = str(error)
        item.add_marker("skilltest")
        yield item


class CaseItem(pytest.Item):
    """One case. The agent runs in set-up, so that pytest tells an error from a failure."""

    problem = ""
    _report: Report

    def setup(self) -> None:
        from skill_evals.sdk import SkilltestError, run_skill

        problem = self.problem
        if not problem:
            try:
                self._report = run_skill(self.path, cwd=self.config.rootpath)
            except SkilltestError as error:
                problem = f"could not run: {error}"
        if problem:
            pytest.fail(problem, pytrace=False)

    def runtest(self) -> None:
        from skill_evals.sdk import describe_failures, failed_runs
        from skill_evals.sdk.helpers import describe_transcript

        for run in failed_runs(self._report):
            title = f"conversation on {run.platform}/{run.model}"
            self.add_report_section("call", title, describe_transcript(run.transcript))
        if not self._report.passed:
            pytest.fail(describe_failures(self._report), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"skill test: {self.name}"
