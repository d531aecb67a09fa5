"""The Databricks SDK's client, with its failures turned into ServiceErrors that hold no secret."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from skill_evals.truth import extra
from skill_evals.truth.databricks import settings
from skill_evals.truth.databricks.executor import Request, StoppedError, UnavailableError
from skill_evals.util.errors import ServiceError, root_cause
from skill_evals.util.progress import set_progress
from skill_evals.util.secrets import Redactor, secrets_in
from skill_evals.util.text import shorten
from skill_evals.util.threads import in_background
from skill_evals.util.version import __version__

if TYPE_CHECKING:
    from databricks.sdk import WorkspaceClient

_Result = TypeVar("_Result")

# Seconds. The SDK's own budget is 300, for a first request too.
FIRST_RETRIES = 3
FIRST_REPLY = 6
SIGN_IN = 15
RETRIES = 30
REPLY = 60
FIRST_POLL = 0.1
MAX_POLL = 3.0
_CANCEL_POLLS = 12
_ATTEMPTS = 3
_QUIET = logging.NullHandler()


class Connection:
    """A signed-in workspace client. Making one raises ServiceError within seconds if it fails."""

    def __init__(self, profile: str | None) -> None:
        extra.require(extra.WORKSPACE)
        settings.check_profile_conflict(profile)
        if not settings.is_configured(profile):
            raise UnavailableError("no Databricks workspace is set up", settings.HOW_TO_CONFIGURE)
        set_progress("connecting to Databricks")
        from skill_evals.truth.databricks.transport import Transport

        logging.getLogger("databricks.sdk").addHandler(_QUIET)
        self.host = "Databricks"
        self.redactor = Redactor(secrets_in(os.environ))
        self._transport = Transport()
        # Signing in may call a program or a token service, for which the SDK takes no time limit.
        signed_in = in_background(lambda: self._sign_in(profile))
        try:
            self.client, self.user = signed_in.result(SIGN_IN)
        except futures.TimeoutError:
            message = f"signing in to {self.host} took over {SIGN_IN} seconds"
            raise UnavailableError(message, "Check the host and the network.") from None

    def _sign_in(self, profile: str | None) -> tuple[WorkspaceClient, str]:
        from databricks.sdk import WorkspaceClient
        from databricks.sdk.config import Config

        from skill_evals.truth.databricks.transport import CappedClock

        try:
            config = Config(
                profile=profile,
                product="skill-evals",
                product_version=__version__,
                retry_timeout_seconds=FIRST_RETRIES,
                http_timeout_seconds=FIRST_REPLY,
                disable_experimental_files_api_client=True,
                clock=CappedClock(),
                http_adapter=self._transport,
            )
            self.host = config.hostname.rpartition("@")[2]
            secrets = [getattr(config, a.name) for a in Config.attributes() if a.sensitive]
            secrets += [value.split()[-1] for value in config.authenticate().values() if value]
            self.redactor = Redactor([*filter(None, secrets), *secrets_in(os.environ)])
            user = WorkspaceClient(config=config).current_user.me().user_name
            config.retry_timeout_seconds = RETRIES
            config.http_timeout_seconds = REPLY
            return WorkspaceClient(config=config), user or ""
        except Exception as error:
            failure = self._failure("sign in", error)
            raise UnavailableError(failure.message, failure.remedy) from None

    @contextmanager
    def calling(self, purpose: str, once: bool = False) -> Iterator[None]:
        """Translate the SDK's errors. With `once`, never resend what may have arrived."""
        from skill_evals.truth.databricks.transport import Write

        self._transport.local.write = Write() if once else None
        try:
            yield
        except ServiceError:
            raise
        except Exception as error:
            raise self._failure(purpose, error) from None
        finally:
            self._transport.local.write = None

    def retry(self, purpose: str, call: Callable[[], _Result]) -> _Result:
        """Make a call that is safe to repeat. The SDK gives up at the first 500, 502 or 504."""
        from databricks.sdk.core import DatabricksError
        from databricks.sdk.errors import DeadlineExceeded, InternalError

        with self.calling(purpose):
            for attempt in range(1, _ATTEMPTS):
                try:
                    return call()
                except DatabricksError as error:
                    if type(error) not in (DatabricksError, InternalError, DeadlineExceeded):
                        raise
                    time.sleep(FIRST_POLL * 4**attempt)
            return call()

    def wait(
        self,
        request: Request,
        poll: Callable[[], _Result],
        is_over: Callable[[_Result], bool],
        cancel: Callable[[], object],
    ) -> tuple[list[_Result], bool]:
        """Poll until the work is over, and give all the replies and whether it ended in time.

        Work that times out, is stopped or cannot be followed is cancelled.
        """
        replies: list[_Result] = []

        def has_ended() -> bool:
            replies.append(self.retry("follow the work", poll))
            return is_over(replies[-1])

        deadline = time.monotonic() + request.timeout
        pause = FIRST_POLL
        ended = False
        try:
            while not (ended := has_ended()) and (left := deadline - time.monotonic()) > 0:
                if request.stop.wait(min(pause, left)):
                    raise StoppedError
                pause = min(pause * 1.5, MAX_POLL)
        finally:
            if not ended:
                self._cancel(has_ended, cancel)
        return replies, ended

    def service_error(self, what: str, cause: str) -> ServiceError:
        """The error for work that the service could not do. `cause` is in the service's words."""
        return ServiceError(f"{what}: {shorten(self.redactor.text(cause), 300).rstrip('.')}")

    def _cancel(self, has_ended: Callable[[], bool], cancel: Callable[[], object]) -> None:
        """Cancel the work and wait for its end: until then it may write to what we will drop."""
        try:
            self.retry("cancel the work", cancel)
        except ServiceError as error:
            raise type(error)(error.message, "The work may still be running there.") from None
        with suppress(ServiceError):
            for poll in range(_CANCEL_POLLS):
                if has_ended():
                    return
                time.sleep(FIRST_POLL * (poll + 1))

    def _failure(self, purpose: str, error: Exception) -> ServiceError:
        from configparser import Error as ConfigError

        from databricks.sdk.core import DatabricksError
        from databricks.sdk.errors import PermissionDenied, Unauthenticated

        cause = error.__cause__ if isinstance(error, TimeoutError) and error.__cause__ else error
        self._transport.is_down |= cause is not error
        # The SDK adds its settings to a message, and the whole exchange if the reply is not JSON.
        text = str(cause).partition(". Config: ")[0].partition(" This is likely a bug")[0]
        text = shorten(self.redactor.text(text), 300).rstrip(".")
        if isinstance(cause, ConfigError):  # its message quotes the line, which may be a token
            return UnavailableError("the Databricks config file is not valid INI", "Correct it.")
        if isinstance(cause, (Unauthenticated, PermissionDenied)):
            kind = UnavailableError if isinstance(cause, Unauthenticated) else ServiceError
            refused = "you" if purpose == "sign in" else f"to {purpose}"
            message = f"{self.host} refuses {refused}: {text}"
            return kind(message, "Check the token or profile, and its permissions.")
        if isinstance(cause, OSError) and not isinstance(cause, (DatabricksError, ValueError)):
            message = f"cannot reach {self.host}: {root_cause(cause)}"
            return UnavailableError(self.redactor.text(message), "Check the host and the network.")
        kind = ServiceError if cause is error else UnavailableError
        return kind(f"cannot {purpose} ({self.host}): {type(cause).__name__}: {text}".rstrip(": "))


def enum_text(member: object) -> str:
    """An enum's text. The SDK gives None for one that it does not know."""
    return str(getattr(member, "value", ""))
