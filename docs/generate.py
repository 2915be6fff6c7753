"""Writes python.md from the docstrings: `python docs/generate.py`."""

import ast
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "streamgsp"
HOMES = {
    "streamgsp": "graph/graph",
    "streamgsp.with_mne": "with_mne",
    "streamgsp.repair": "repair/offline",
    "streamgsp.feedback": "feedback/envelope",
    **{
        f"streamgsp.graph.{name}": f"graph/{name}"
        for name in (
            "sampling",
            "wavelets",
            "slepians",
            "sparse",
            "gradients",
            "coupling",
            "ecg",
            "transformers",
        )
    },
    "streamgsp.networks": "networks/*",
}


def _exported(module: str) -> list[str] | None:
    listing = PACKAGE.parent.joinpath(*module.split("."), "__init__.py")
    for node in ast.parse(listing.read_text()).body if listing.exists() else ():
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            return ast.literal_eval(node.value)
    return None


def _call(function: ast.FunctionDef) -> str:
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return ast.unparse(function.args).removeprefix("self").removeprefix("cls").removeprefix(", ")


def _rows(node: ast.stmt, prefix: str = "") -> Iterator[str]:
    if not isinstance(node, ast.FunctionDef | ast.ClassDef) or node.name.startswith("_"):
        return
    members = {m.name: m for m in node.body if isinstance(m, ast.FunctionDef)}
    called = node if isinstance(node, ast.FunctionDef) else members.get("__init__")
    is_call = called and not any("property" in ast.unparse(d) for d in called.decorator_list)
    summary = (ast.get_docstring(node) or "").partition("\n")[0]
    cells = f"`{prefix}{node.name}{f'({_call(called)})' if is_call else ''}`", summary
    yield "| {} | {} |".format(*(cell.replace("|", "\\|") for cell in cells))
    for member in members.values() if isinstance(node, ast.ClassDef) else ():
        yield from _rows(member, f"{node.name}.")


def page() -> str:
    lines = [
        "# Python",
        "",
        "Made from the docstrings by `docs/generate.py`; `help` gives them whole.",
    ]
    lines.append("`Pipeline` and the client are under [Commands and topics](api.md#python).")
    for module, pattern in HOMES.items():
        lines += ["", f"## `{module}`", "", "| Name | Is |", "|---|---|"]
        exported = _exported(module)
        for file in sorted(PACKAGE.glob(f"{pattern}.py")):
            for node in ast.parse(file.read_text("utf-8")).body:
                if exported is None or getattr(node, "name", None) in exported:
                    lines += _rows(node)
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("python.md").write_text(page(), "utf-8")
