"""The trained weights, and how they score."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from spacekeeper.base.assets import RESOURCES
from spacekeeper.services.learning.builtin.features import Features

WEIGHTS = RESOURCES / "reader"


@dataclass(frozen=True)
class Classifier:
    bias: float
    threshold: float
    named: Mapping[str, float]
    vector: Sequence[float]

    def margin(self, features: Features, vector: Iterable[float] = ()) -> float:
        """Log-odds above the threshold: positive means yes."""
        named = sum(self.named.get(name, 0) * value for name, value in features.items())
        meant = sum(weight * value for weight, value in zip(self.vector, vector, strict=True))
        return self.bias + named + meant - self.threshold


@cache
def shipped(name: str) -> Classifier:
    return Classifier(**json.loads((WEIGHTS / f"{name}.json").read_text(encoding="utf-8")))
