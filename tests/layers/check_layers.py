"""Checks that each layer of the library includes only itself and lower layers.

Usage, from the root of the checkout: check_layers.py
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the lowest layer to the highest.
LAYERS = (
    "include",
    "core/base",
    "core/platform",
    "core/sync",
    "core/containers",
    "core/metrics",
    "core/scheduler",
    "core/executor",
    "c_api",
)
INCLUDE_DIRECTIVE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def find_layer_index(root: Path, file: Path) -> int | None:
    for index, layer in enumerate(LAYERS):
        if file.is_relative_to(root / layer):
            return index
    return None


def resolve_include(root: Path, source: Path, name: str) -> Path | None:
    """Returns the project file that source includes as name, if there is one."""
    candidates = ((base / name).resolve() for base in (source.parent, root))
    return next(
        (file for file in candidates if file.is_relative_to(root) and file.is_file()),
        None,
    )


def check_source(root: Path, source: Path) -> Iterator[str]:
    """Yields an error for each include of a project file in no permitted layer."""
    source_name = source.relative_to(root)
    source_index = find_layer_index(root, source)
    if source_index is None:
        yield f"{source_name}: its directory is not in LAYERS in check_layers.py"
        return
    for line_number, line in enumerate(source.read_text().splitlines(), start=1):
        directive = INCLUDE_DIRECTIVE.match(line)
        header = resolve_include(root, source, directive[1]) if directive else None
        if header is None:
            continue
        header_index = find_layer_index(root, header)
        if header_index is None or header_index > source_index:
            yield (
                f"{source_name}:{line_number}: includes {header.relative_to(root)}; "
                f"expected a header in {', '.join(LAYERS[: source_index + 1])}"
            )


def check_layers(root: Path) -> list[str]:
    """Returns the errors in the checkout at root, which is a resolved path."""
    sources = sorted(
        file
        for directory in {Path(layer).parts[0] for layer in LAYERS}
        for file in (root / directory).rglob("*")
        if file.suffix in (".c", ".cc", ".h", ".inc")
    )
    if not sources:
        return [f"{root} has no library sources; expected the root of the checkout"]
    return [error for source in sources for error in check_source(root, source)]


if __name__ == "__main__":
    errors = check_layers(Path.cwd())
    print(*errors, f"{len(errors)} layering errors", sep="\n")
    sys.exit(1 if errors else 0)
