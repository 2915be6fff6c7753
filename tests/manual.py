"""The manual's pages, and the code in them."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    found = (
        (page, re.findall(f"```{language}\n(.*?)```", page.read_text(), re.S)) for page in PAGES
    )
    return [pytest.param(text, id=page.stem) for page, texts in found for text in texts]


def commands(text):
    """What follows `streamgsp` in each line of a block of shell, without its comment."""
    lines = re.findall(r"^streamgsp (.*)", text.replace("\\\n", " "), re.M)
    return [line.partition("#")[0].strip() for line in lines]
