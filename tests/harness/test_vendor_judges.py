"""The vendors' real SDKs as the judge, against replies in each vendor's own form."""

import json
import os
from threading import Event

import pytest

from skill_evals.harness.config import AgentConfig, AgentSpec
from skill_evals.harness.errors import AgentError
from skill_evals.harness.judges.agents import AgentJudge
from skill_evals.harness.judges.record import JudgeRecord
from skill_evals.harness.judges.vendors import VendorJudge
from skill_evals.harness.settings import ApiJudge
from skill_evals.suites.checks import Criterion
from skill_evals.util.errors import CancelledError
from tests.agents.isolation import KEY
from tests.agents.model import HANG, Raw, Status
from tests.harness.support import answered

VENDORS = pytest.mark.parametrize("vendor", ["anthropic", "openai"])
VERDICT = json.dumps({"verdicts": [{"id": 1, "value": True, "quote": "Hello there"}]})
BILLING = "You exceeded your current quota, please check your plan and billing details."


class Pauses(Event):
    """A `cancel` that records each pause between two tries, and takes none."""

    def __init__(self):
        super().__init__()
        self.seconds = []

    def wait(self, timeout=None):
        self.seconds.append(timeout)
        return self.is_set()


def judge_of(lab, vendor, *replies, cancel=None, **settings):
    """A judge whose requests get these replies. The last repeats."""
    lab.model.script = lambda request: replies[min(len(lab.model.requests), len(replies)) - 1]
    return VendorJudge(ApiJudge(vendor, **settings), "m", cancel or Pauses())


def grade(judge):
    [found] = judge.grade(JudgeRecord(answered("Hello there")), [Criterion("It greets")])
    if isinstance(found, AgentError):
        raise found
    return found.value


def error_of(judge):
    with pytest.raises(AgentError) as raised:
        grade(judge)
    return raised.value


def message(stop_reason, text=VERDICT, **more):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 7}
    content = [{"type": "thinking", "thinking": "Hm.", "signature": "s"}]
    content += [{"type": "text", "text": text}] if text else []
    return Raw(200, {"content": content, "stop_reason": stop_reason, "usage": usage, **more})


def completion(finish_reason, **said):
    usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
    choice = {"finish_reason": finish_reason, "message": {"role": "assistant", **said}}
    return Raw(200, {"choices": [choice], "usage": usage})


def openai_429(code, text, *headers):
    return Raw(429, {"error": {"message": text, "type": "requests", "code": code}}, headers)


def gemini_429(quota_id):
    details = [{"violations": [{"quotaId": quota_id}]}, {"retryDelay": "36s"}]
    error = {"code": 429, "message": BILLING, "status": "RESOURCE_EXHAUSTED", "details": details}
    return Raw(429, [{"error": error}])


PER_MINUTE = "Rate limit reached on requests per min. Add a payment method at /account/billing."
REFUSAL = {"type": "refusal", "category": "cyber", "explanation": "It looks like malware."}


@pytest.mark.parametrize(
    ("vendor", "reply", "said"),
    [
        ("anthropic", message("max_tokens", ""), "`judge.max_tokens`"),
        ("anthropic", message("max_tokens"), "was cut off"),
        ("anthropic", message("model_context_window_exceeded"), "context window"),
        ("anthropic", message("refusal", "", stop_details=REFUSAL), "It looks like malware"),
        ("anthropic", message("schema_enforcement_failed"), "`judge.strict_json`"),
        ("anthropic", message("pause_turn"), "`pause_turn`"),
        ("openai", completion("length", content=VERDICT[:30]), "was cut off"),
        ("openai", completion("content_filter", content=None), "refused to answer"),
        ("openai", completion("stop", content=None, refusal="I cannot."), "I cannot"),
    ],
)
def test_an_unfinished_reply_is_paid_for_once_and_named(bare_lab, vendor, reply, said):
    judge = judge_of(bare_lab, vendor, reply)
    error = error_of(judge)
    assert said in str(error)
    assert "stronger" not in str(error)
    assert not error.is_fatal
    assert len(bare_lab.model.requests) == 1
    assert judge.usage.tokens == 107


@pytest.mark.parametrize(
    ("vendor", "reply"),
    [
        ("anthropic", message("end_turn")),
        ("anthropic", message(None, usage=None)),
        ("openai", completion("eos", content=VERDICT)),
        ("openai", completion("stop", content=[{"type": "reasoning"}, {"type": "text", "text": VERDICT}])),
    ],
)  # fmt: skip
def test_a_finished_reply_is_read_in_each_servers_form(bare_lab, vendor, reply):
    assert grade(judge_of(bare_lab, vendor, reply)) is True


def test_thinking_that_only_the_total_shows_is_counted(bare_lab):
    reply = completion("stop", content=VERDICT)
    reply.body["usage"]["total_tokens"] = 900
    judge = judge_of(bare_lab, "openai", reply)
    grade(judge)
    assert judge.usage.output_tokens == 800


@pytest.mark.parametrize(
    ("vendor", "key", "default"),
    [("anthropic", "max_tokens", 16_000), ("openai", "max_completion_tokens", None)],
)
def test_the_length_of_a_reply_is_a_setting(bare_lab, vendor, key, default):
    grade(judge_of(bare_lab, vendor, VERDICT))
    grade(judge_of(bare_lab, vendor, VERDICT, max_tokens=64_000))
    assert [request.body.get(key) for request in bare_lab.model.requests] == [default, 64_000]


@pytest.mark.parametrize(
    ("vendor", "reply", "pause"),
    [
        ("openai", openai_429("rate_limit_exceeded", PER_MINUTE, ("Retry-After", "20")), 20),
        ("openai", openai_429("rate_limit_exceeded", PER_MINUTE, ("retry-after-ms", "250")), 0.25),
        ("openai", openai_429("rate_limit_exceeded", f"{PER_MINUTE} Try again in 1m6s."), 66),
        ("openai", gemini_429("GenerateRequestsPerMinutePerProjectPerModel-FreeTier"), 36),
        ("anthropic", Raw(429, {"error": {"type": "rate_limit_error"}}, [("Retry-After", "7")]), 7),
        ("anthropic", Raw(529, {"error": {"type": "overloaded_error"}}), 0.5),
    ],
)
def test_a_passing_limit_is_waited_out_and_abandons_nothing(bare_lab, vendor, reply, pause):
    pauses = Pauses()
    assert grade(judge_of(bare_lab, vendor, reply, VERDICT, cancel=pauses)) is True
    assert pauses.seconds == [pause]
    bare_lab.model.requests.clear()
    assert not error_of(judge_of(bare_lab, vendor, reply)).is_fatal
    assert len(bare_lab.model.requests) == 4


@pytest.mark.parametrize(
    ("vendor", "reply"),
    [
        ("openai", openai_429("insufficient_quota", BILLING)),
        ("openai", gemini_429("GenerateRequestsPerDayPerProjectPerModel-FreeTier")),
        ("anthropic", Raw(429, {"error": {"type": "rate_limit_error"}}, [("Retry-After", "9000")])),
        ("anthropic", Raw(400, {"error": {"type": "billing_error"}})),
    ],
)
def test_an_exhausted_quota_is_not_asked_again(bare_lab, vendor, reply):
    assert error_of(judge_of(bare_lab, vendor, reply)).kind == "quota"
    assert len(bare_lab.model.requests) == 1


def test_an_error_in_a_list_is_shown_by_its_message(bare_lab):
    error = error_of(judge_of(bare_lab, "openai", gemini_429("RequestsPerDay")))
    assert error.message.endswith(f"has no quota left (HTTP 429): {BILLING[:-1]}")


@pytest.mark.parametrize("header", [("x-should-retry", "false"), ("Retry-After", "3600")])
def test_a_server_that_says_not_to_retry_soon_is_obeyed(bare_lab, header):
    error_of(judge_of(bare_lab, "anthropic", Raw(503, {}, [header])))
    assert len(bare_lab.model.requests) == 1


def test_a_cancelled_run_sends_nothing_more(bare_lab):
    cancel = Event()
    judge = judge_of(bare_lab, "openai", cancel=cancel)
    bare_lab.model.script = lambda request: cancel.set() or Raw(429, {}, [("Retry-After", "100")])
    with pytest.raises(CancelledError):
        grade(judge)
    assert len(bare_lab.model.requests) == 1


@VENDORS
def test_a_request_that_times_out_is_sent_once_and_counted(bare_lab, vendor):
    judge = judge_of(bare_lab, vendor, HANG, timeout_secs=2)
    assert error_of(judge).kind == "timeout"
    [request] = bare_lab.model.requests
    assert judge.usage.input_tokens == pytest.approx(len(request.text) / 4, abs=5)


@VENDORS
def test_a_dropped_connection_is_tried_again_and_counted(bare_lab, vendor):
    judge = judge_of(bare_lab, vendor, Raw(None), VERDICT)
    assert grade(judge) is True
    assert judge.usage.input_tokens > 1000


@VENDORS
def test_a_server_that_is_not_there_costs_nothing(bare_lab, vendor):
    judge = judge_of(bare_lab, vendor, VERDICT)
    bare_lab.model.close()
    assert "Connection refused" in error_of(judge).message
    assert judge.usage.tokens is None


@VENDORS
@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (Status(404), "`--judge-model`"),
        (Status(400, "This model does not support response_format"), "`judge.strict_json`"),
        (Raw(200, {"error": {"code": 402, "message": "Add credits"}}), "has no quota left"),
        (Raw(200, {"choices": []}), "a reply of an unknown form"),
        (Raw(200, "<html>Sign in</html>"), "a reply of an unknown form"),
    ],
)
def test_a_fault_names_the_judges_own_setting(bare_lab, vendor, reply, said):
    assert said in str(error_of(judge_of(bare_lab, vendor, reply)))


@VENDORS
def test_an_address_that_is_none_is_no_traceback(bare_lab, vendor):
    judge = judge_of(bare_lab, vendor, VERDICT, base_url="http://127.0.0.1:PORT/v1")
    assert "`judge.base_url`" in error_of(judge).remedy


def test_an_agent_that_judges_advises_the_judges_model(lab):
    lab.judge = lambda request: Status(404, "no such model")
    error = error_of(AgentJudge(AgentConfig(AgentSpec("codex", "absent"), tools=False)))
    assert error.kind == "model_not_found"
    assert "`--judge-model`" in error.remedy
    assert error.message.startswith("the judge")


@pytest.mark.parametrize(
    ("agent", "reply", "kind"),
    [
        ("claude-code", Status(429, PER_MINUTE), "rate_limit"),
        ("gemini", Raw(429, gemini_429("RequestsPerDay").body[0]), "quota"),
    ],
)
def test_a_limit_is_told_from_a_quota_in_an_agents_words(lab, agent, reply, kind):
    lab.judge = lambda request: reply
    assert error_of(AgentJudge(AgentConfig(AgentSpec(agent, ""), tools=False))).kind == kind


@VENDORS
def test_no_key_but_the_one_named_reaches_the_judges_address(bare_lab, monkeypatch, vendor):
    url = os.environ[f"{vendor.upper()}_BASE_URL"]
    headers = "authorization: Bearer other-1\nX-Api-Key: other-2\nX-Gateway: other-3"
    for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"{vendor.upper()}_{name}", f"other-{name}")
    monkeypatch.setenv("JUDGE_KEY", KEY)
    for custom in ("", headers):
        monkeypatch.setenv(f"{vendor.upper()}_CUSTOM_HEADERS", custom)
        grade(judge_of(bare_lab, vendor, VERDICT, base_url=url, api_key_env="JUDGE_KEY"))
        sent = str(bare_lab.model.requests[-1].headers)
        assert "other-" not in sent
        assert KEY in sent


def test_a_gateway_in_the_sdks_own_variables_gets_its_headers(bare_lab, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Gateway: mine")
    grade(judge_of(bare_lab, "anthropic", VERDICT))
    assert bare_lab.model.requests[0].headers["X-Gateway"] == "mine"


@VENDORS
def test_half_an_emoji_can_be_sent(bare_lab, vendor):
    assert judge_of(bare_lab, vendor, "Yes.").ask("Is \ud83d whole?") == "Yes."


@VENDORS
def test_a_key_as_it_is_pasted(bare_lab, monkeypatch, vendor):
    monkeypatch.setenv("JUDGE_KEY", f"{KEY}\r\n")
    assert grade(judge_of(bare_lab, vendor, VERDICT, api_key_env="JUDGE_KEY")) is True
    monkeypatch.setenv("JUDGE_KEY", f"“{KEY}”")
    with pytest.raises(AgentError, match="a character that no key has"):
        judge_of(bare_lab, vendor, VERDICT, api_key_env="JUDGE_KEY")
