"""The settings as types. `references/test-settings.schema.json` describes each."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from pydantic import BaseModel, ConfigDict


class ConfigOverrides(TypedDict, total=False):
    """Settings for one call, over those of files and variables. None restores a default."""

    platforms: Sequence[str]
    models: Sequence[str]
    command: Sequence[str]
    allow: Sequence[Literal["shell", "web", "agents"]]
    env: Sequence[str]
    judge_agent: str | None
    judge_model: str | None
    judge: Mapping[str, Any] | None
    max_turns: int | None
    max_agent_turns: int | None
    timeout_secs: float | None
    max_cost_usd: float | None
    max_tokens: int | None
    jobs: int | None
    mocks: Sequence[Mapping[str, Any]]
    spy: bool
    provider: Mapping[str, Any] | None
    trigger_window: int | None
    transcripts: str | None


class Config(BaseModel):
    """The content of a `skilltest.yaml`. One may be passed as `config_overrides`."""

    model_config = ConfigDict(extra="forbid")

    platforms: list[str] = []
    models: list[str] = []
    command: list[str] | None = None
    allow: list[Literal["shell", "web", "agents"]] = ["shell"]
    env: list[str] = []
    judge_agent: str | None = None
    judge_model: str = ""
    judge: dict[str, Any] | None = None
    max_turns: int = 8
    max_agent_turns: int = 30
    timeout_secs: float = 300
    max_cost_usd: float | None = None
    max_tokens: int | None = None
    jobs: int = 4
    mocks: list[dict[str, Any]] = []
    spy: bool = False
    provider: dict[str, Any] | None = None
    trigger_window: int = 8
    transcripts: str | None = None
