"""Bounds on the SDK's retries. Importing this module imports the SDK."""

import threading
import time
from typing import Any

from databricks.sdk.clock import RealClock
from requests import PreparedRequest, RequestException, Response
from requests.adapters import HTTPAdapter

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


class Transport(HTTPAdapter):
    """An HTTP adapter that limits the SDK's resending, which could run a statement twice.

    While a thread has `once.active` set, a request whose connection drops fails instead. Once the
    workspace `is_down`, each request gets one try, so that cleaning up does not wait out the
    retries again and again.
    """

    def __init__(self) -> None:
        super().__init__(pool_maxsize=64)
        self.once = threading.local()
        self.is_down = False

    def send(self, request: PreparedRequest, *args: Any, **kwargs: Any) -> Response:
        is_optional = (request.url or "").endswith(_DISCOVERY)
        if is_optional:
            kwargs["timeout"] = _DISCOVERY_SECONDS
        try:
            response = super().send(request, *args, **kwargs)
        except RequestException as error:
            if is_optional:  # the SDK does without it, but only after all its retries
                raise UnavailableError(_STILL_DOWN) from None
            if getattr(self.once, "active", False) and not _was_never_sent(error):
                message = "the connection was lost, so the code may or may not have run"
                raise ServiceError(message, "It was not sent again. Repeat the run.") from None
            if self.is_down:
                raise UnavailableError(_STILL_DOWN) from None
            raise
        if response.status_code not in (429, 503):
            self.is_down = False
        elif is_optional or self.is_down:
            raise UnavailableError(_STILL_DOWN)
        return response


def _was_never_sent(error: RequestException) -> bool:
    """Whether connecting failed, which urllib3 wraps in an error that has a `reason`."""
    return bool(error.args) and hasattr(error.args[0], "reason")
