"""The refusals that all readers share."""

from streamgsp.errors import InputError


def cut_short(evidence: str) -> InputError:
    return InputError(f"It is cut short: {evidence}. Copy or export it again.")


def malformed(suffix: str, evidence: Exception | str) -> InputError:
    detail = " ".join(str(evidence).split())[:200].rstrip(".") or type(evidence).__name__
    return InputError(
        f"It is damaged, or is not the {suffix} file that its name says ({detail}). "
        "Check its format, or export it again."
    )
