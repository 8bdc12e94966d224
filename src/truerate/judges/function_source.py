"""Finding a function's source files without running any of them."""

import ast
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec, resolve_name
from pathlib import Path

from truerate.errors import BadInput
from truerate.judges.version import as_typed
from truerate.values import digest


def source_files(function: str, root: Path) -> dict[str, Path]:
    """Its module, and all that this imports from the same package or the same folder."""
    module = function.partition(":")[0]
    home = _home(module, root)
    if home is None:
        raise BadInput(
            f"The judge's function is {function}, but there is no module {module}. Put it in "
            f"{root}, install it, or add its folder to PYTHONPATH."
        )
    # What lies beside an installed package is other people's code.
    only = module.partition(".")[0] if home.name in ("site-packages", "dist-packages") else None
    return _reached(home, [module], only)


def imported_by_script(script: Path, root: Path) -> list[Path]:
    """From the script's own folder, or from `root` as when it is run with -m."""
    module = script.stem
    if script.is_relative_to(root):
        module = ".".join(script.relative_to(root).with_suffix("").parts)
    names = list(_imported(module, script))
    return sorted(
        {path for home in (script.parent, root) for path in _reached(home, names).values()}
    )


def _reached(home: Path, modules: Iterable[str], only: str | None = None) -> dict[str, Path]:
    found: dict[str, Path] = {}
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        is_own = name not in found and only in (None, name.partition(".")[0])
        if is_own and (path := _file(home, name)):
            found[name] = path
            waiting += _imported(name, path)
    return found


def source_digest(sources: dict[str, Path]) -> str:
    files = sources.items()
    return digest({name: as_typed(path.read_text("utf-8", "replace")) for name, path in files})


def _home(module: str, root: Path) -> Path | None:
    """The folder from which the module's name counts."""
    places = [root, *map(Path, filter(None, sys.path))]
    # An editable install may be on no path. A top-level name is found without being imported.
    top = module.partition(".")[0]
    if top not in sys.modules and (spec := find_spec(top)):
        inside = spec.submodule_search_locations or filter(None, [spec.origin])
        places += [Path(place).parent for place in inside]
    elif file := getattr(sys.modules.get(top), "__file__", None):
        places += Path(file).parents[:2]
    return next((place for place in places if _file(place, module)), None)


def _file(home: Path, module: str) -> Path | None:
    stem = home.joinpath(*module.split("."))
    files = (stem / "__init__.py", stem.with_suffix(".py"))
    return next((path for path in files if path.is_file()), None)


def _imported(module: str, path: Path) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        raise BadInput(f"{path}, which a judge's function uses, is not Python: {error}.") from None
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package.split(".")) * bool(
            package
        ):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (source, *(f"{source}.{alias.name}" for alias in node.names))
