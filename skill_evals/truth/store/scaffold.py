"""The files that a skill's tests start from."""

import os

from skill_evals.documents.yaml.dump import block_text
from skill_evals.truth.scoring import registry
from skill_evals.truth.store.layout import ROUTING, TruthLayout
from skill_evals.truth.store.truth_file import FORMAT_VERSION
from skill_evals.util.edits import FileEdits, edit_files
from skill_evals.util.paths import display

_CASES = """\
# `skill-evals truth SKILL add` appends a case. You can also write one:
#
#   - id: first
#     inputs:
#       prompt: Count the orders.
#     outputs:
#       response: |
#         ```sql
#         SELECT count(*) FROM orders
#         ```
#     expectations:
#       expected_facts: [count]
"""
_ROUTING_CASES = """\
# Prompts, and the skills that should have them. With an empty list, none should.
#
#   - id: first
#     inputs:
#       prompt: Count the orders.
#     expectations:
#       expected_skills: [a-skill]
"""
_CANDIDATES = "# Answers that wait for `skill-evals truth SKILL review`.\n"
_MANIFEST = "# The scorers that run, and the least mean that each metric must reach.\n"


def scaffold(layout: TruthLayout) -> dict[str, bool]:
    """Write each file that is missing. The result says which were written."""
    version = {"format_version": FORMAT_VERSION}
    if layout.name == ROUTING:
        gates = {"quality_gates": {"routing_accuracy": registry.GATES["routing_accuracy"]}}
        texts = {
            "ground_truth": _ROUTING_CASES + block_text({**version, "test_cases": []}),
            "manifest": _MANIFEST + block_text(version | gates),
        }
    else:
        texts = {
            "ground_truth": _CASES + block_text({**version, "test_cases": []}),
            "candidates": _CANDIDATES + block_text({**version, "candidates": []}),
            "manifest": _MANIFEST + block_text({**version, **_manifest(layout)}),
        }

    def write_missing(edits: FileEdits) -> dict[str, bool]:
        written = {}
        for name, text in texts.items():
            path = layout.file(name)
            written[path] = not os.path.lexists(path)
            if written[path]:
                edits.put(path, None, text.encode())
        return written

    return edit_files(write_missing)


def _manifest(layout: TruthLayout) -> dict[str, object]:
    skill = layout.skill()
    source = {"source_path": display(skill.folder, layout.root)} if skill else {}
    return {
        "skill": {"name": layout.name, **source},
        "scorers": {
            "enabled": registry.DEFAULT_SCORERS,
            "llm_scorers": registry.DEFAULT_JUDGES,
            "default_guidelines": ["The answer does all that the prompt asks."],
        },
        "quality_gates": registry.GATES,
    }
