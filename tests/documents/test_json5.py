"""Agents' settings files."""

import json
import random

import pytest

from skill_evals.documents.data_file import DataFile
from skill_evals.documents.json5_reader import Json5Document
from tests.harness.support import noise


def test_an_agents_settings_may_have_comments_and_trailing_commas(project):
    rng = random.Random(7)
    for _ in range(100):
        data = {noise(rng): [noise(rng)]}
        text = f'// a "note"\n{json.dumps(data)[:-2]}, /* more */ ],}}'
        assert DataFile(str(project.write("settings.json", text)), Json5Document).data == data


@pytest.mark.parametrize("text", ["", "// nothing yet\n"])
def test_settings_with_no_value_are_empty(project, text):
    assert DataFile(str(project.write("settings.json", text)), Json5Document).data == {}


@pytest.mark.parametrize(("text", "line"), [('{\n"a" 1}', 2), ('{"a": [\n\n', 3), ("[" * 5000, 1)])
def test_broken_settings_get_a_line(project, text, line):
    assert DataFile(str(project.write("settings.json", text)), Json5Document).error.at.line == line
