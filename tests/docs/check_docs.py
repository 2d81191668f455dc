"""Checks that the manual shows only code that is built, and has no dead link.

Usage, from the root of the checkout: check_docs.py compile_commands.json
"""

import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

# The files from which a block in each language may be taken.
SOURCE_PATTERNS = {
    "c": ("*.c", "*.h"),
    "cpp": ("*.cc", "*.h"),
    "cmake": ("CMakeLists.txt", "*.cmake"),
    "go": ("*.go",),
    "python": ("*.py",),
    "rust": ("*.rs",),
    "toml": ("*.toml",),
    "zig": ("*.zig", "*.zon"),
}
NOT_SOURCE = {"console", "json", "mermaid", "sh", "text"}


def parse_page(page: Path) -> list[Token]:
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def is_excerpt(block: str, source: str) -> bool:
    """Whether block is a run of source's lines, but for shared indentation."""
    expected = textwrap.dedent(block).splitlines()
    lines = source.splitlines()
    return bool(expected) and any(
        textwrap.dedent("\n".join(lines[i : i + len(expected)])).splitlines()
        == expected
        for i, line in enumerate(lines)
        if line.strip() == expected[0].strip()
    )


def check_block(block: Token, sources: list[Path]) -> str | None:
    language = re.split(r"[,\s]", block.info)[0]
    if language in NOT_SOURCE:
        return None
    if language not in SOURCE_PATTERNS:
        known = ", ".join(sorted([*SOURCE_PATTERNS, *NOT_SOURCE]))
        return f"fence the block and label it with one of: {known}"
    for source in sources:
        if any(map(source.match, SOURCE_PATTERNS[language])) and is_excerpt(
            block.content, source.read_text(encoding="utf-8")
        ):
            return None
    return f"the block is not an excerpt of a {language} file that is built"


def list_anchors(page: Path) -> set[str]:
    """The fragments that GitHub gives to the page's headings."""
    tokens = parse_page(page)
    return {
        re.sub(r"[^\w\- ]", "", text.content.lower()).replace(" ", "-")
        for opening, text in pairwise(tokens)
        if opening.type == "heading_open"
    }


def check_link(page: Path, link: str, files: set[Path]) -> str | None:
    url = urlsplit(link)
    if url.scheme:
        return None
    target = (page.parent / unquote(url.path) if url.path else page).resolve()
    if not any(file.is_relative_to(target) for file in files):
        return f"{link} is not a file of the project"
    fragment = unquote(url.fragment)
    if fragment and target.suffix == ".md" and fragment not in list_anchors(target):
        return f"{link} names no heading"
    return None


def check_page(page: Path, files: set[Path], sources: list[Path]) -> Iterator[str]:
    for token in parse_page(page):
        errors = [
            check_link(page, str(link), files)
            for child in token.children or []
            if (link := child.attrGet("href") or child.attrGet("src"))
        ]
        if token.type in ("fence", "code_block"):
            errors.append(check_block(token, sources))
        line = token.map[0] + 1 if token.map else 1
        yield from (f"{page}:{line}: {error}" for error in errors if error)


def list_compiled_files(translation_units: list[Path]) -> set[Path]:
    """Adds the source files that CMake's unity translation units include."""
    included = [
        Path(name)
        for unit in translation_units
        if unit.parent.name == "Unity"
        for name in re.findall(r'#include "(.+)"', unit.read_text(encoding="utf-8"))
    ]
    return {file.resolve() for file in translation_units + included}


def select_built_sources(files: set[Path], compiled: set[Path]) -> list[Path]:
    """Leaves out the C and C++ files that no target compiles."""
    return [f for f in files if f.suffix not in (".c", ".cc") or f in compiled]


def main(compile_commands: str) -> int:
    listing = subprocess.check_output(
        ["git", "ls-files", "--cached", "--others", "--exclude-standard"], text=True
    )
    files = {Path(name).resolve() for name in listing.splitlines()}
    commands = json.loads(Path(compile_commands).read_bytes())
    compiled = list_compiled_files([Path(command["file"]) for command in commands])
    sources = select_built_sources(files, compiled)
    pages = sorted(file for file in files if file.suffix == ".md")
    errors = [error for page in pages for error in check_page(page, files, sources)]
    print(*errors, f"{len(pages)} pages, {len(errors)} errors", sep="\n")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
