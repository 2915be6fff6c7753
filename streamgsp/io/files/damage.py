"""The refusals that all readers share."""

from streamgsp.errors import InputError


def cut_short(evidence: str) -> InputError:
    return InputError(f"It is cut short: {evidence}. Copy or export it again.")


def malformed(suffix: str, evidence: Exception | str) -> InputError:
    # Only its first sentence: the rest is advice for programmers who call the reader.
    detail = " ".join(str(evidence).split()).partition(". ")[0][:200].rstrip(".") or "no details"
    return InputError(
        f"It is damaged, or is not the {suffix} file that its name says ({detail}). "
        "Check its format, or export it again."
    )
