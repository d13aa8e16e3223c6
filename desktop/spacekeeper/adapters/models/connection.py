"""Requests to a model's API over HTTP, and what their failures mean."""

import json
import re
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx2

from spacekeeper.adapters.models.addresses import address_of, host_of
from spacekeeper.adapters.models.base import ModelChoice, ModelError
from spacekeeper.adapters.models.failures import NO_CREDIT_WORDS, REFUSAL_WORDS, refusal
from spacekeeper.adapters.models.http_client import client_for
from spacekeeper.adapters.models.keys import key_variable
from spacekeeper.adapters.models.replies import not_the_api
from spacekeeper.base.system import clock
from spacekeeper.base.text.codec import well_formed

CONNECT_SECONDS = 15
DETAIL_LENGTH = 300


class ModelConnection:
    def __init__(self, choice: ModelChoice, key: str | None, seconds: float) -> None:
        self.url = address_of(choice)
        self._http = client_for(
            self.url,
            follow_redirects=False,  # The key and the transcript go to this address only.
            timeout=httpx2.Timeout(seconds, connect=CONNECT_SECONDS),
            headers={"User-Agent": "spacekeeper", "Accept": "application/json"},
        )
        self._choice = choice
        self._host = host_of(self.url)
        self._key = key

    def post(
        self, endpoint: str, request: Mapping[str, Any], headers: Mapping[str, str]
    ) -> httpx2.Response:
        """The response, whatever its status."""
        url = self.url.removesuffix(endpoint) + endpoint
        try:
            response = self._http.post(url, json=request, headers=headers)
        except (httpx2.ReadTimeout, httpx2.WriteTimeout):
            raise self._timed_out() from None
        except httpx2.RequestError as error:
            # A server that hangs up may have died of this very request.
            is_hung_up = isinstance(error, httpx2.ReadError | httpx2.RemoteProtocolError)
            raise ModelError(
                "unavailable" if is_hung_up else "unreachable",
                f"Could not reach {self._host} ({self._shown(str(error))}). "
                "Check the address, the connection and that the server is running.",
                retryable=True,
            ) from None
        return _with_real_status(response)

    def close(self) -> None:
        self._http.close()

    def failure(self, response: httpx2.Response) -> ModelError:
        status, detail = response.status_code, self._shown(_explanation(response))
        if status == 402 or NO_CREDIT_WORDS.search(response.text):
            return ModelError(
                "no_credit",
                f"The account at {self._host} has no credit left, or has reached its spending "
                "limit. Check its billing.",
            )
        if status not in (401, 429) and REFUSAL_WORDS.search(response.text):
            return refusal()
        if status in (401, 403) or (status == 400 and _BAD_KEY.search(response.text)):
            # Without the server's words, which often quote part of the key.
            fault = "refused the key" if self._key else "needs a key"
            return ModelError(
                "bad_key",
                f"{self._host} {fault} (HTTP {status}). Save a key that may use this model, "
                f"or set {key_variable(self._choice)}.",
            )
        if status == 429:
            return ModelError(
                "rate_limit",
                f"{self._host} is limiting requests ({detail}). Wait, then try again.",
                retryable=True,
                retry_after=_retry_after(response),
            )
        if status in (408, 504):
            return self._timed_out()
        if status == 404 or (status == 400 and _UNKNOWN_MODEL.search(response.text)):
            return ModelError(
                "model_not_found",
                f"{self.url} has no model “{self._choice.name}” ({detail}). "
                "Check the model's name and the address.",
            )
        if status < 400:
            return ModelError(
                "bad_address",
                f"{self._host} redirects to another address (HTTP {status}), which is not "
                "followed. Set that address if you trust it.",
            )
        answered = f"{self._host} answered HTTP {status} ({detail})."
        if status == 405:
            return ModelError("bad_address", f"{answered} Check the address.")
        if status >= 500:
            message = f"{answered} Try again later."
            return ModelError(
                "unavailable", message, retryable=True, retry_after=_retry_after(response)
            )
        return ModelError("model_failed", f"{answered} Check the model's settings.")

    def _timed_out(self) -> ModelError:
        return ModelError(
            "timeout",
            f"{self._host} did not answer in time. Try again, or choose a faster model.",
            retryable=True,
        )

    def _shown(self, text: str) -> str:
        if self._key:
            text = text.replace(self._key, "[key]")
        return well_formed(" ".join(text.split())[:DETAIL_LENGTH]).rstrip(".")


_BAD_KEY = re.compile(r"api[ _]key[ _](not valid|invalid|expired)|(incorrect|valid) api key", re.I)
_UNKNOWN_MODEL = re.compile(r"model_not_found|(invalid|unknown) model|not a valid model", re.I)


def body_of(response: httpx2.Response) -> Any:
    try:
        return response.json()
    except (ValueError, RecursionError):
        raise not_the_api("JSON") from None


def objects_to(response: httpx2.Response, *words: str) -> bool:
    """Whether the server refused the request, naming one of these parts of it."""
    is_refusal = response.status_code in (400, 422, 500, 501)
    return is_refusal and any(word in response.text.lower() for word in words)


def _with_real_status(response: httpx2.Response) -> httpx2.Response:
    """OpenRouter sends HTTP 200 before its model has begun, so a failure is told in the body."""
    match body_of(response) if response.is_success else None:
        case {"error": error} if error:
            pass
        case {"choices": [{"error": error}, *_]} if error:
            pass
        case {"choices": [{"finish_reason": "error"}, *_]}:
            error = "the model broke off"
        case _:
            return response
    code = str(error.get("code")) if isinstance(error, dict) else ""
    status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else httpx2.codes.BAD_GATEWAY
    return httpx2.Response(status, text=json.dumps({"error": error}))


def _explanation(response: httpx2.Response) -> str:
    try:
        error = response.json()["error"]
        return str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, TypeError):
        return response.text or response.reason_phrase


def _retry_after(response: httpx2.Response) -> float | None:
    value = response.headers.get("retry-after", "")
    if re.fullmatch(r"\d{1,9}(\.\d+)?", value):
        return float(value)
    date = parsedate_tz(value)
    return max(0.0, mktime_tz(date) - clock.seconds()) if date else None
