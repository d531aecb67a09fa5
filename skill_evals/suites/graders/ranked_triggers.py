"""A case of addyosmani's `evals/cases` as a case for any agent."""

import os

from skill_evals.suites.case_format import CaseContext, Entry, ParsedCase
from skill_evals.suites.eval_case import read_eval_case
from skill_evals.suites.graders.builder import CaseBuilder
from skill_evals.suites.graders.typed_mapping import TypedMapping
from skill_evals.util.text import code


def read_case(entry: Entry, context: CaseContext) -> ParsedCase:
    """A trigger prompt, or an eval with its files from `evals/fixtures`."""
    case = CaseBuilder(entry, context)
    if entry.keys[0] == "trigger":
        for mention in case.case.trigger:
            case.install(mention)
        case.checks += context.loads
        return case.built(), []
    data = {key: value for key, value in entry.data.items() if key != "files"}
    parsed, problems = read_eval_case(entry._replace(data=data), context)
    with case.part("the key `files`"):
        for path in TypedMapping(entry.data).texts("files"):
            source = os.path.join(case.folder, os.pardir, "fixtures", path)
            case.copy(source, path)
            holder = source if os.path.isdir(source) else os.path.dirname(source)
            if os.path.isdir(os.path.join(holder, ".eval")):
                part = f"the folder `.eval` of {code(path)}"
                case.refuse(part, "a patch to the run's repository is not applied")
    return parsed and case.added_to(parsed), problems
