"""Alarms that wait before they sound, and do not flutter around their limit."""

from collections.abc import Iterator
from math import isnan
from typing import Any, Literal, NamedTuple

CLEAR_S = 3.0
"""For how long its cause must be gone before an alarm ends."""


class Rule(NamedTuple):
    kind: Literal["technical", "physiological"]
    text: str
    field: str
    raises: float
    clears: float
    """The value at which it ends. Below `raises`, the alarm is for high values."""
    delay_s: float


class Alarms:
    """`states` holds, by name, `active`, `acknowledged`, and the seconds `pending` a change."""

    def __init__(self, rules: dict[str, Rule]) -> None:
        self.rules = rules
        quiet = {"active": False, "acknowledged": False, "pending": 0}
        self.states: dict[str, dict[str, Any]] = dict.fromkeys(rules, quiet)

    def update(self, values: dict[str, Any]) -> Iterator[tuple[str, str]]:
        """Take one second's values, and give each alarm that changes. NaN changes nothing."""
        for name, rule in self.rules.items():
            state, value = self.states[name], values[rule.field]
            if isnan(value):
                continue
            sign = 1 if rule.raises > rule.clears else -1
            if state["active"]:
                changing, patience = sign * value <= sign * rule.clears, CLEAR_S
            else:
                changing, patience = sign * value >= sign * rule.raises, rule.delay_s
            pending = state["pending"] + 1 if changing else 0
            if pending > patience:
                self._set(name, active=not state["active"], acknowledged=False, pending=0)
                yield name, "cleared" if state["active"] else "raised"
            else:
                self._set(name, pending=pending)

    def acknowledge(self, name: str) -> bool:
        """Whether it was sounding."""
        if sounding := self.states[name]["active"] and not self.states[name]["acknowledged"]:
            self._set(name, acknowledged=True)
        return sounding

    def _set(self, name: str, **changes: Any) -> None:
        self.states = self.states | {name: self.states[name] | changes}

    def describe(self, name: str) -> dict[str, Any]:
        return {"alarm": name, "kind": self.rules[name].kind, "text": self.rules[name].text}

    def active(self) -> list[dict[str, Any]]:
        return [
            self.describe(name) | {"acknowledged": state["acknowledged"]}
            for name, state in self.states.items()
            if state["active"]
        ]
