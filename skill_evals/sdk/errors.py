"""What the SDK raises. A failed eval is not among them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from skill_evals.harness.errors import AgentError, ProviderErrorKind
from skill_evals.util.errors import ServiceError, SkillEvalsError, UsageError


class SkilltestError(SkillEvalsError):
    """Any of the errors below."""


class SkilltestUsageError(SkilltestError, UsageError):
    """A case or a setting cannot be used. The command line exits with 2."""


class SkilltestProviderError(SkilltestError, ServiceError):
    """An agent or a judge gave no verdict. `context` names the run. The exit status is 3."""

    provider_kind: ClassVar[ProviderErrorKind] = "other"

    def __init__(
        self,
        message: str,
        remedy: str = "",
        *,
        kind: ProviderErrorKind | None = None,
        context: str | None = None,
    ) -> None:
        super().__init__(message, remedy)
        self.kind: ProviderErrorKind = kind or self.provider_kind
        self.context = context


class SkilltestAuthError(SkilltestProviderError):
    """The key or log-in is missing, or was refused."""

    provider_kind = "auth"


class SkilltestRateLimitError(SkilltestProviderError):
    """Too many requests."""

    provider_kind = "rate_limit"


class SkilltestModelNotFoundError(SkilltestProviderError):
    """The provider has no such model."""

    provider_kind = "model_not_found"


class SkilltestQuotaError(SkilltestProviderError):
    """The account's credit or plan is used up."""

    provider_kind = "quota"


class SkilltestOverloadedError(SkilltestProviderError):
    """The provider is overloaded or down."""

    provider_kind = "overloaded"


class SkilltestTimeoutError(SkilltestProviderError):
    """No answer came in time."""

    provider_kind = "timeout"


class SkilltestSpawnError(SkilltestProviderError):
    """The program is missing, or does not start."""

    provider_kind = "spawn"


class SkilltestProtocolError(SkilltestProviderError):
    """A verdict is unreadable, or the hook that mocks need failed or was skipped."""

    provider_kind = "protocol"


_BY_KIND: dict[str, type[SkilltestProviderError]] = {
    kind.provider_kind: kind for kind in SkilltestProviderError.__subclasses__()
}
_BY_KIND["unsupported"] = SkilltestProtocolError


def provider_error(error: AgentError, context: str) -> SkilltestProviderError:
    """An agent's error as the class of its kind."""
    kind = _BY_KIND.get(error.kind, SkilltestProviderError)
    return kind(error.message, error.remedy, context=context)


@contextmanager
def as_sdk_errors() -> Iterator[None]:
    """Raise the package's usage errors under the SDK's name."""
    try:
        yield
    except UsageError as error:
        raise SkilltestUsageError(error.message, error.remedy) from None
