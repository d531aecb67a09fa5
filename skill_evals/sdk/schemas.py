"""The published schemas. `python -m skill_evals.sdk.schemas references` writes them anew."""

import json
import os
import sys

from skill_evals.documents.schema import schema_of
from skill_evals.sdk.models import Report
from skill_evals.util.files import write_files


def published() -> dict[str, str]:
    """Each file's text, by its name. Cases and settings are validated against these very ones."""
    report = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **Report.model_json_schema(),
    }
    schemas = {name: schema_of(name) for name in ("skilltest-case", "test-settings")}
    return {
        f"{name}.schema.json": json.dumps(schema, indent=2) + "\n"
        for name, schema in {**schemas, "skilltest-report": report}.items()
    }


if __name__ == "__main__":
    write_files(
        {os.path.join(sys.argv[1], name): text.encode() for name, text in published().items()}
    )
