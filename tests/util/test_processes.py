import sys

import pytest

from tests.support import BODY

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are used only on Linux")

# In a process of their own, since the test runner has threads.
BATCH = """
import os, time
from skill_evals.util.processes import ProcessBatch
parent = os.getpid()
def work(n):
    time.sleep(0.002)
    if {dies} and os.getpid() != parent:
        os._exit(1)
    return n, os.getpid()
found = ProcessBatch("x", work, range(300), 3).results()
print([n for n, _ in found] == list(range(300)), len({{pid for _, pid in found}}) > 1)
"""
LINT = """
import os, sys
from skill_evals.cli import main
os.sched_getaffinity = lambda pid: range({cores})
os.register_at_fork(before=lambda: print("fork", file=sys.stderr))
main(["lint", "--profile", "contract", "--format", "json", "--no-cache"])
"""


@pytest.mark.parametrize("dies", [False, True])
def test_results_come_in_order_even_if_a_process_dies(project, dies):
    assert project.process("-c", BATCH.format(dies=dies)).out == f"True {not dies}\n"


def test_only_a_large_catalog_gets_processes_and_the_output_is_the_same(project):
    project.catalog()
    assert project.process("-c", LINT.format(cores=4)).err == ""
    for n in range(130):
        project.skill(
            f"s{n}",
            "a: b" * (n % 3),
            body=BODY.replace("Output", "x" if n % 2 else "") + "[a](references/x.md) $1.50",
        )
    alone, shared = (project.process("-c", LINT.format(cores=cores)) for cores in (1, 4))
    assert alone.err == ""
    assert shared.err == "fork\n" * 2
    assert shared.out == alone.out
