"""Whose fault a failed request is, and how services word the causes that matter."""

import re

from spacekeeper.adapters.models.base import ModelError

REFUSED = "model_refused"
# An outage gives these, but so can one request that is too much for the model.
STALLS = ("timeout", "unavailable")
# None of these is a job's fault, so the job stays in the queue, and the queue waits.
HOLDS = (
    *("no_model", "untrusted", "switched_off", "daily_cap", "no_keyring"),
    *("bad_model", "bad_address", "bad_key", "model_not_found", "bad_model_file"),
    *("not_downloaded", "offline", "download_failed", "download_damaged", "disk_full"),
    *("model_missing", "model_damaged", "not_installed", "too_old", "logged_out"),
    *("plan_limit", "no_credit", "rate_limit", "unreachable", *STALLS),
)

REFUSAL_WORDS = re.compile(
    r"content[ _](?:filter|policy|management)|usage polic|cyber_policy|invalid_prompt"
    r"|\bflagged\b|prohibited[ _]content",
    re.IGNORECASE,
)
NO_CREDIT_WORDS = re.compile(
    r"insufficient[ _](?:quota|credit|balance|funds)|credit balance|billing_(?:error|hard|not)"
    r"|spend(?:ing)?[ _](?:limit|cap)|api usage limit|key limit exceeded|budget.{0,20}exceeded",
    re.IGNORECASE,
)


def refusal(tokens: int = 0) -> ModelError:
    return ModelError(REFUSED, "The model refused to read it.", tokens=tokens)
