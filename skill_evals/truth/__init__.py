"""Ground truth for a skill's answers. `__all__` is the public API: see `docs/ground-truth.md`."""

from skill_evals.truth.commands import (
    baseline,
    evaluate_routing,
    evaluate_skill,
    generate_candidate,
    init,
    interactive,
    mlflow_eval,
    promote_approved,
    regression,
    review_candidates_file,
    run,
    scorers,
    scorers_update,
    sync,
)
from skill_evals.truth.context import CLIContext
from skill_evals.truth.databricks.executor import (
    DatabricksExecutionConfig,
    Executor,
    PythonRequest,
    SqlRequest,
)
from skill_evals.truth.direct import (
    execute_code_blocks_on_databricks,
    execute_python_on_databricks,
    execute_sql_on_databricks,
    setup_fixtures,
    teardown_fixtures,
)
from skill_evals.truth.results import Evaluation, Execution
from skill_evals.truth.review.candidates import (
    Candidate,
    Decision,
    save_candidates,
)
from skill_evals.truth.store.fixture_config import FileMapping, TableDefinition, TestFixtureConfig

__all__ = [
    "CLIContext",
    "Candidate",
    "DatabricksExecutionConfig",
    "Decision",
    "Evaluation",
    "Execution",
    "Executor",
    "FileMapping",
    "PythonRequest",
    "SqlRequest",
    "TableDefinition",
    "TestFixtureConfig",
    "baseline",
    "evaluate_routing",
    "evaluate_skill",
    "execute_code_blocks_on_databricks",
    "execute_python_on_databricks",
    "execute_sql_on_databricks",
    "generate_candidate",
    "init",
    "interactive",
    "mlflow_eval",
    "promote_approved",
    "regression",
    "review_candidates_file",
    "run",
    "save_candidates",
    "scorers",
    "scorers_update",
    "setup_fixtures",
    "sync",
    "teardown_fixtures",
]
