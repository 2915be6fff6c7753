"""What both benchmarks print."""


def table(header: list[str], rows: list[list[str]]) -> str:
    """In Markdown."""
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def verdict(value: float, limit: float) -> str:
    return "met" if value <= limit else "missed"
