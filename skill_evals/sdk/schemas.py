"""The published schemas. `python -m skill_evals.sdk.schemas references` writes them anew."""

import json
import os
import sys

from skill_evals.documents.schema import schema_of
from skill_evals.sdk.models import Report
from skill_evals.util.files import write_output


def published() -> dict[str, str]:
    """Each file's text, by its name. Cases and settings are validated against these very ones."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schemas = {name: schema_of(name) for name in ("skilltest-case", "test-settings")}
    schemas["skilltest-report"] = dialect | Report.model_json_schema()
    return {f"{name}.schema.json": json.dumps(schemas[name], indent=2) + "\n" for name in schemas}


if __name__ == "__main__":
    folder = sys.argv[1]
    for name, text in published().items():
        write_output(os.path.join(folder, name), text.encode())
