"""`--case` and `--tag` mean the same in `test` and in `truth`."""

import pytest

from tests.agents.cases import greeter, says
from tests.truth.support import Tree, case

TAGS = {"a": "x", "b": "y", "c": "y", "b,c": "z"}


@pytest.fixture(params=["test", "truth"])
def command(request, project):
    greeter(project, *(says("Hi", id=name, tags=[tag]) for name, tag in TAGS.items()), name="demo")
    cases = (
        case(name, "Hi", expected_facts=["Hi"]) | {"metadata": {"tags": [tag]}}
        for name, tag in TAGS.items()
    )
    Tree(project.root).truth(*cases)
    words = ["--list"] if request.param == "test" else ["--mode", "local"]
    return lambda *more: project.data(request.param, "demo", *words, *more)


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        (["--case", "a,b"], ["a", "b"]),
        (["--case", "c, a", "--case", "b"], ["a", "b", "c"]),
        (["--case", "b,c"], ["b,c"]),
        (["--tag", "x,z"], ["a", "b,c"]),
        (["--tag", "y", "--case", "a,c"], ["c"]),
    ],
)
def test_a_word_is_a_list_unless_it_is_an_id(command, words, ids):
    assert [entry["id"] for entry in command(*words).json["cases"]] == ids


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--case", "a,nope"], "no case has the id `nope`. They have `a`, `b`, `b,c` and `c`."),
        (["--case", ""], 'no case has the id ""'),
        (["--tag", "w"], "no case has the tag `w`"),
        (["--tag", "x", "--case", "b"], "no case has both that tag and that id"),
    ],
)
def test_choosing_nothing_is_an_error(command, words, said):
    result = command(*words)
    assert said in result.err
    assert result.status == 2
