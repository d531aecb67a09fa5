"""Each name in the three `__all__`, with its signature and members.

A line may be added, or gain an optional parameter at its end. Any other edit breaks users' code.
`=...` is a default that is no plain value.
"""

import dataclasses
import inspect
import typing

import pydantic
import pytest

import skill_evals
from skill_evals import sdk, truth

CORE = """
AgentListing is a result
Bump is a result
Explanation is a result
Finding is a result
Report is a result
ServiceError(message, remedy='')
ServiceError derives from Exception SkillEvalsError
SkillEvalsError(message, remedy='')
SkillEvalsError derives from Exception
UsageError(message, remedy='')
UsageError derives from Exception SkillEvalsError
bump_version(*skills, to, message=None, date=None, dry_run=False, changed=False, base=None, profile=None, config=None)
check_routing(*paths, base=None, cases=(), threshold=None, skills=(), agents=(), config=None)
check_skills(*paths, profile=None, base=None, cases=(), skills=(), agents=(), config=None)
check_versions(*paths, profile=None, base=None, skills=(), config=None)
explain_prompt(prompt, *paths, expect=None, agent=None, in_set=None, top=5, config=None, installed=False, skills=(), cases=(), by_id=False)
find_overlap(*paths, skills=(), agents=(), config=None)
lint_skills(*paths, profile=None, skills=(), agents=(), fix=False, config=None)
list_skills(*paths, skills=(), agents=(), installed=False, in_set=None, base=None, cases=(), config=None)
render(report, format='text')
"""

SDK = """
BooleanDetail(*, kind='boolean', value, expected)
BooleanDetail derives from BaseModel
BooleanDetail has expected kind value
CallsDetail(*, kind='calls', count, times=None, negated=False)
CallsDetail derives from BaseModel
CallsDetail has count kind negated times
CaseRun(*, case, skill, platform, model, passed, turns, evals, transcript, usage=None, mock_calls=None, history_command=None, transcript_path=None, files=...)
CaseRun derives from BaseModel
CaseRun has case evals files history_command mock_calls model passed platform skill transcript transcript_path turns usage
Config(*, platforms=[], models=[], command=None, allow=['shell'], env=[], judge_agent=None, judge_model='', judge=None, max_turns=8, max_agent_turns=30, timeout_secs=300, max_cost_usd=None, max_tokens=None, jobs=4, mocks=[], spy=False, provider=None, trigger_window=8, transcripts=None)
Config derives from BaseModel
Config has allow command env jobs judge judge_agent judge_model max_agent_turns max_cost_usd max_tokens max_turns mocks models platforms provider spy timeout_secs transcripts trigger_window
ConfigOverrides needs the keys []
ConfigOverrides takes the keys ['allow', 'command', 'env', 'jobs', 'judge', 'judge_agent', 'judge_model', 'max_agent_turns', 'max_cost_usd', 'max_tokens', 'max_turns', 'mocks', 'models', 'platforms', 'provider', 'spy', 'timeout_secs', 'transcripts', 'trigger_window']
ENV_BIN = 'SKILLTEST_BIN'
ENV_PROVIDER = 'SKILLTEST_PROVIDER'
Eval is a type alias
EvalOutcome(*, label, passed, reason, detail)
EvalOutcome derives from BaseModel
EvalOutcome has detail label passed reason
Matcher(check, description)
Matcher.matches(value)
Message(*, role, content, events=None)
Message derives from BaseModel
Message has content events role
MockCall(*, tool=None, input=None, action, mock=None, rule=None)
MockCall derives from BaseModel
MockCall has action input mock rule tool
MockRefEval(type, mock, times=None, where=None, name=None)
MockRefEval has mock name times type where
NumericDetail(*, kind='numeric', value, threshold, comparator)
NumericDetail derives from BaseModel
NumericDetail has comparator kind threshold value
ProviderErrorKind is one of auth rate_limit model_not_found quota overloaded timeout spawn protocol other
Report(*, format_version=1, passed, summary, runs)
Report derives from BaseModel
Report has format_version passed runs summary
ReportError(*, code, message, context=None, kind=None)
ReportError derives from BaseModel
ReportError has code context kind message
ReportError.of(error)
SimulatedUser(persona, done_when=None, max_turns=None)
SimulatedUser has done_when max_turns persona
SkillStream(session)
SkillStream has report
SkillStream.close()
SkilltestAuthError(message, remedy='', *, kind=None, context=None)
SkilltestAuthError derives from Exception ServiceError SkillEvalsError SkilltestError SkilltestProviderError
SkilltestError(message, remedy='')
SkilltestError derives from Exception SkillEvalsError
SkilltestModelNotFoundError(message, remedy='', *, kind=None, context=None)
SkilltestModelNotFoundError derives from Exception ServiceError SkillEvalsError SkilltestError SkilltestProviderError
SkilltestOverloadedError(message, remedy='', *, kind=None, context=None)
SkilltestOverloadedError derives from Exception ServiceError SkillEvalsError SkilltestError SkilltestProviderError
SkilltestProtocolError(message, remedy='', *, kind=None, context=None)
SkilltestProtocolError derives from Exception ServiceError SkillEvalsError SkilltestError SkilltestProviderError
SkilltestProviderError(message, remedy='', *, kind=None, context=None)
SkilltestProviderError derives from Exception ServiceError SkillEvalsError SkilltestError
SkilltestProviderError has provider_kind
SkilltestQuotaError(message, remedy='', *, kind=None, context=None)
SkilltestQuotaError derives from Exception ServiceError SkillEvalsError SkilltestError SkilltestProviderError
SkilltestRateLimitError(message, remedy='', *, kind=None, context=None)
SkilltestRateLimitError derives from Exception ServiceError SkillEvalsError SkilltestError SkilltestProviderError
SkilltestSpawnError(message, remedy='', *, kind=None, context=None)
SkilltestSpawnError derives from Exception ServiceError SkillEvalsError SkilltestError SkilltestProviderError
SkilltestTimeoutError(message, remedy='', *, kind=None, context=None)
SkilltestTimeoutError derives from Exception ServiceError SkillEvalsError SkilltestError SkilltestProviderError
SkilltestUsageError(message, remedy='')
SkilltestUsageError derives from Exception SkillEvalsError SkilltestError UsageError
StreamEvent(*, case, platform, model, turn, event)
StreamEvent derives from BaseModel
StreamEvent has case event model platform turn
Summary(*, cases, runs, passed, failed, usage=None)
Summary derives from BaseModel
Summary has cases failed passed runs usage
TestCase(skill, input, evals, name=None, user=None, mocks=(), spy=False, files=())
TestCase has evals files input mocks name skill spy user
ToolCall(*, tool=None, input=None, action, mock=None, platform, model)
ToolCall derives from BaseModel
ToolCall has action command input mock mocked model platform tool
ToolEvent(*, kind, name=None, input=None, output=None, index=0)
ToolEvent derives from BaseModel
ToolEvent has index input kind name output
ToolMock(mock)
ToolMock derives from ToolSpy
ToolSpy(mock)
ToolSpy has call_count called calls
ToolSpy.assert_called()
ToolSpy.assert_called_once()
ToolSpy.assert_called_times(times)
ToolSpy.assert_called_with(**criteria)
ToolSpy.assert_not_called()
ToolSpy.where(**criteria)
Transcript(*, messages)
Transcript derives from BaseModel
Transcript has messages
Usage(*, input_tokens=None, output_tokens=None, cost_usd=None)
Usage derives from BaseModel
Usage has cost_usd input_tokens output_tokens
ValidationFinding(*, skill, message)
ValidationFinding derives from BaseModel
ValidationFinding has message skill
ValidationReport(*, valid, findings)
ValidationReport derives from BaseModel
ValidationReport has findings valid
anything()
assistant_text(transcript)
boolean(criterion, *, expected=True, name=None)
called(mock, *, times=None, where=None, name=None)
contains(needle)
deny(contains=None, *, message, tool=None, pattern=None, where=None, name=None)
describe_failures(report)
failed_evals(run)
failed_runs(report)
flow(*, expected_tools=(), expected_sequence=False, forbidden_tools=(), max_calls=None)
matching(pattern)
not_called(mock, *, where=None, name=None)
numeric(criterion, *, min, max, threshold, comparator='>=', name=None)
output(*, contains=(), not_contains=(), format=None, matches=(), not_matches=(), files=(), script=None)
rewrite(contains=None, *, input, tool=None, pattern=None, where=None, name=None)
run_skill(case, *, bin=None, provider=None, platforms=(), models=(), judge_model=None, max_turns=None, config=None, config_overrides=None, cwd=None, mocks=(), transcripts=None)
spy(*, tool=None, contains=None, pattern=None, where=None, name=None)
stream_skill(case, *, bin=None, provider=None, platforms=(), models=(), judge_model=None, max_turns=None, config=None, config_overrides=None, cwd=None, mocks=(), transcripts=None)
stub(contains=None, *, output=None, exit_code=None, responses=None, tool=None, pattern=None, where=None, name=None)
tool_calls(transcript)
user(persona, *, done_when=None, max_turns=None)
validate_skill(path, *, bin=None, cwd=None)
"""

TRUTH = """
CLIContext(*, root=None, mode=None, config=..., executor=None, agent=None, model=None, judge=None, judge_model=None, jobs=4, transcripts=None, mcp_execute_command=None, mcp_execute_sql=None, mcp_upload_file=None, mcp_get_best_warehouse=None, mcp_get_best_cluster=None)
CLIContext has agent config executor falls_back jobs judge judge_model mcp_execute_command mcp_execute_sql mcp_get_best_cluster mcp_get_best_warehouse mcp_upload_file mode model root transcripts
CLIContext.executor_for_real()
CLIContext.run_settings()
Candidate(data)
Candidate has data diagnosis id prompt response status
DatabricksExecutionConfig(*, profile=None, use_serverless=True, cluster_id=None, warehouse_id=None, catalog=None, schema=None, timeout=600, environment_version='4')
DatabricksExecutionConfig has catalog cluster_id environment_version profile schema timeout use_serverless warehouse_id
Decision(status, notes=None, reviewer=None, expectations=None)
Decision derives from tuple
Decision has expectations notes reviewer status
Evaluation(skill, mode, agent, cases, routing, metrics, gates, warnings=(), fell_back=False, root='.', manifest='', usage=...)
Evaluation has agent cases checked errors fell_back gates manifest metrics mode passed root routing skill usage warnings
Evaluation.count(status)
Execution(status, output='', error='', rows=(), seconds=0.0, compute=..., language='', line=1)
Execution has compute error language line output rows seconds status success
Executor is a protocol
Executor.python(request)
Executor.sql(request)
Executor.upload(path, data)
FileMapping(local_path, volume_path)
FileMapping has local_path volume_path
PythonRequest(*, catalog=None, schema=None, timeout=600, stop=..., cells, packages=())
PythonRequest has catalog cells packages schema stop timeout
SqlRequest(*, catalog=None, schema=None, timeout=600, stop=..., statement, parameters=..., warehouse_id=None, row_limit=None, repeatable=False)
SqlRequest has catalog parameters repeatable row_limit schema statement stop timeout warehouse_id
TableDefinition(name, ddl)
TableDefinition has ddl name
TestFixtureConfig(catalog='skill_test', schema='test_schema', volume='test_data', files=(), tables=(), cleanup_after=True, warehouse_id=None)
TestFixtureConfig has catalog cleanup_after files schema tables volume warehouse_id
baseline(skill_name, ctx=...)
evaluate_routing(ctx=...)
evaluate_skill(skill_name, ctx=..., *, cases=(), tags=())
execute_code_blocks_on_databricks(response, config=..., executor=None, mcp_execute_sql=None, mcp_get_best_warehouse=None, mcp_get_best_cluster=None)
execute_python_on_databricks(code, config=..., executor=None, mcp_get_best_cluster=None)
execute_sql_on_databricks(code, config=..., executor=None, mcp_get_best_warehouse=None)
generate_candidate(skill_name, prompt, response=None, ctx=...)
init(skill_name, ctx=...)
interactive(skill_name, prompt, response=None, ctx=..., *, auto_approve_on_success=True, approved_by=None, facts=(), patterns=(), guidelines=(), fixtures=None)
mlflow_eval(skill_name, ctx=..., *, cases=(), tags=())
promote_approved(candidates_path, ground_truth_path)
regression(skill_name, ctx=...)
review_candidates_file(path, reviewer=None)
run(skill_name, ctx=..., *, cases=(), tags=())
save_candidates(candidates, path)
scorers(skill_name, ctx=...)
scorers_update(skill_name, ctx=..., *, add_scorers=(), remove_scorers=(), add_guidelines=(), remove_guidelines=())
setup_fixtures(config, ctx=None, mcp_upload_file=None, mcp_get_best_warehouse=None)
sync(skill_name, ctx=..., *, table=None)
teardown_fixtures(fixture, mcp_execute_sql=None, mcp_get_best_warehouse=None)
"""

# Users only read these, so `test_results.py` holds them to the attributes that the docs list.
RESULTS = ("AgentListing", "Bump", "Explanation", "Finding", "Report")


class Shown(str):
    """A default that a signature shows without quotes."""

    __repr__ = str.__str__


def is_plain(value):
    if type(value) in (list, tuple):
        return all(map(is_plain, value))
    return value is None or isinstance(value, (int, float, str))


def signature(function):
    parameters = []
    for parameter in inspect.signature(function).parameters.values():
        default = parameter.default
        if default is not parameter.empty and not is_plain(default):
            default = Shown("...")
        if parameter.name != "self":
            parameters.append(parameter.replace(annotation=parameter.empty, default=default))
    return str(inspect.Signature(parameters))


def members(kind):
    names = set(dir(kind))
    if dataclasses.is_dataclass(kind):
        names |= {field.name for field in dataclasses.fields(kind)}
    if issubclass(kind, pydantic.BaseModel):
        names |= set(kind.model_fields)
    return {name for name in names if not name.startswith("_")}


def public_bases(kind):
    """By name, the classes above this one that users can name too."""
    bases = {base.__name__: base for base in (Exception, tuple, pydantic.BaseModel)}
    for module in (skill_evals, sdk, truth):
        bases |= {name: getattr(module, name) for name in module.__all__}
    above = kind.__mro__[1:]
    return {name: base for name, base in bases.items() if base in above}


def describe_class(name, kind):
    if typing.is_typeddict(kind):
        yield f"{name} needs the keys {sorted(kind.__required_keys__)}"
        yield f"{name} takes the keys {sorted(kind.__optional_keys__)}"
        return
    if typing.Protocol in kind.__bases__:
        yield f"{name} is a protocol"
    else:
        yield f"{name}{signature(kind)}"
    bases = public_bases(kind)
    if bases:
        yield f"{name} derives from {' '.join(sorted(bases))}"
    own = sorted(members(kind).difference(*map(members, bases.values())))
    methods = [member for member in own if inspect.isroutine(getattr(kind, member, None))]
    attributes = [member for member in own if member not in methods]
    if attributes:
        yield f"{name} has {' '.join(attributes)}"
    for method in methods:
        yield f"{name}.{method}{signature(getattr(kind, method))}"


def describe(module):
    for name in sorted(module.__all__):
        thing = getattr(module, name)
        if module is skill_evals and name in RESULTS:
            yield f"{name} is a result"
        elif typing.get_origin(thing) is typing.Literal:
            yield f"{name} is one of {' '.join(typing.get_args(thing))}"
        elif typing.get_origin(thing):
            yield f"{name} is a type alias"
        elif inspect.isclass(thing):
            yield from describe_class(name, thing)
        elif callable(thing):
            yield f"{name}{signature(thing)}"
        else:
            yield f"{name} = {thing!r}"


@pytest.mark.parametrize(
    ("module", "listed"),
    [(skill_evals, CORE), (sdk, SDK), (truth, TRUTH)],
    ids=["skill_evals", "sdk", "truth"],
)
def test_the_public_names_are_those_that_are_listed(module, listed):
    assert list(describe(module)) == listed.strip().splitlines()
