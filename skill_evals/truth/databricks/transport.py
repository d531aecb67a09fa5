"""Bounds on the SDK's retries. Importing this module imports the SDK."""

import threading
import time
from typing import Any

from databricks.sdk.clock import RealClock
from requests import ConnectionError as RequestsConnectionError
from requests import PreparedRequest, RequestException, Response
from requests.adapters import HTTPAdapter
from requests.exceptions import ChunkedEncodingError
from urllib3.exceptions import ConnectTimeoutError, NewConnectionError

from skill_evals.truth.databricks.executor import UnavailableError
from skill_evals.util.errors import ServiceError

MAX_PAUSE = 5.0
_STILL_DOWN = "the workspace does not answer"
_DISCOVERY_SECONDS = 3
_DISCOVERY = "/.well-known/databricks-config"


class CappedClock(RealClock):
    """A clock that caps a sleep. The SDK obeys a Retry-After header, whatever its budget."""

    def sleep(self, seconds: float) -> None:
        time.sleep(min(seconds, MAX_PAUSE))


class Write:
    """A request that must not run twice."""

    def __init__(self) -> None:
        self._failure = ""

    def before_try(self) -> None:
        """Raise if an earlier try may have run."""
        if self._failure:
            raise _unknown_outcome(self._failure)

    def after_try(self, status: int) -> None:
        """Raise for a server's error. The SDK words any other, unless it means to try again."""
        if status >= 400 and status != 429:
            self._failure = f"the workspace answered with HTTP {status}"
        if status >= 500:
            raise _unknown_outcome(self._failure)


class Transport(HTTPAdapter):
    """An HTTP adapter that limits the SDK's resending, which could run a statement twice.

    The SDK resends any request after a dropped connection, a 429, a 503, or an error with words
    such as "Unexpected error". While a thread has a `local.write`, only a 429 or a failure to
    connect allows that. Once the workspace `is_down`, each request gets one try, so that cleaning
    up does not wait out the retries again and again.
    """

    def __init__(self) -> None:
        super().__init__(pool_maxsize=64)
        self.local = threading.local()
        self.is_down = False

    def send(self, request: PreparedRequest, *args: Any, **kwargs: Any) -> Response:
        is_optional = (request.url or "").endswith(_DISCOVERY)
        if is_optional:
            kwargs["timeout"] = _DISCOVERY_SECONDS
        try:
            response = self._try(request, *args, **kwargs)
        except RequestException as error:
            # The SDK does without what is optional, but only after all its retries.
            if is_optional or self.is_down:
                raise UnavailableError(_STILL_DOWN) from None
            if isinstance(error, ChunkedEncodingError):  # the SDK would not try again
                raise RequestsConnectionError(error) from error
            raise
        if response.status_code not in (429, 503):
            self.is_down = False
        elif is_optional or self.is_down:
            raise UnavailableError(_STILL_DOWN)
        return response

    def _try(self, request: PreparedRequest, *args: Any, **kwargs: Any) -> Response:
        write: Write | None = getattr(self.local, "write", None)
        if write:
            write.before_try()
        try:
            response = super().send(request, *args, **kwargs)
            response.content  # noqa: B018 - the connection can be lost while this is read, too
        except RequestException as error:
            if write and not _was_never_sent(error):
                raise _unknown_outcome("the connection was lost") from None
            raise
        if write:
            write.after_try(response.status_code)
        return response


def _unknown_outcome(cause: str) -> ServiceError:
    message = f"{cause}, so the code may or may not have run"
    return ServiceError(message, "It was not sent again. Repeat the run.")


def _was_never_sent(error: RequestException) -> bool:
    """Whether connecting failed. urllib3 gives a `reason` to a TLS error in mid-reply too."""
    reason = getattr(error.args[0], "reason", None) if error.args else None
    return isinstance(reason, (NewConnectionError, ConnectTimeoutError))
