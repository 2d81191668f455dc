"""Applies each mutation of mutations.txt to a copy of the core, and requires the
models to detect it. The copy is compiled once, with a run-time switch for each.
"""

import argparse
import fnmatch
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

MODEL_DIRECTORY = Path(__file__).resolve().parent
ROOT = MODEL_DIRECTORY.parent.parent
SOURCE = ROOT / "build/mutate/source"
TREE = ROOT / "build/mutate/tree"
# The --effort of a second attempt, for a mutation that survives the first.
RETRY_EFFORT = 9
# Any text short of a closing brace in the first column.
SKIP = r"(?:(?!\n\})[\s\S])*?"


@dataclass(frozen=True)
class Mutation:
    number: int
    name: str
    models: str
    file: str
    before: str
    original: str
    replacement: str
    after: str

    def find_span(self, text: str) -> tuple[int, int]:
        """The span of the original expression. White space does not count."""
        before, original, after = (
            r"\s*".join(map(re.escape, "".join(part.split())))
            for part in (self.before, self.original, self.after)
        )
        before, after = (part.replace("…", SKIP) for part in (before, after))
        found = list(re.finditer(rf"{before}\s*({original})\s*{after}", text))
        if len(found) != 1:
            sys.exit(
                f"mutations.txt: '{self.name}' matches {len(found)} locations in "
                f"core/{self.file}; it must match one."
            )
        return found[0].span(1)

    def format_switch(self, original: str) -> str:
        if self.replacement:
            return (
                f"(IsMutationActive({self.number}) ? {self.replacement} : {original})"
            )
        return f"(IsMutationActive({self.number}) ? void() : void({original}))"


def read_mutations() -> list[Mutation]:
    mutations: list[Mutation] = []
    models = ""
    for line in (MODEL_DIRECTORY / "mutations.txt").read_text("utf-8").splitlines():
        if heading := re.fullmatch(r"\[(.+)\]", line):
            models = heading[1]
        elif entry := re.fullmatch(
            r"(.+?) \| (\S+) \| (.*)«(.+?)(?: → (.+))?»(.*)", line
        ):
            name, *fields = entry.groups("")
            mutations.append(Mutation(len(mutations) + 1, name, models, *fields))
        elif line and not line.startswith("#"):
            sys.exit(f"mutations.txt: cannot read '{line}'")
    return mutations


def apply_mutations(text: str, mutations: list[Mutation]) -> str:
    """Edits from the end, so that every span refers to the original text."""
    edits = sorted(mutations, key=lambda each: each.find_span(text), reverse=True)
    mutated, limit = text, len(text)
    for mutation in edits:
        start, end = mutation.find_span(text)
        if end > limit:
            sys.exit(f"mutations.txt: '{mutation.name}' overlaps another.")
        mutated = (
            mutated[:start] + mutation.format_switch(text[start:end]) + mutated[end:]
        )
        limit = start
    return mutated


def copy_core(mutations: list[Mutation]) -> None:
    """Leaves unchanged files alone, so that a second run compiles nothing."""
    contents = {
        str(path.relative_to(ROOT / "core")): path.read_text("utf-8")
        for path in (ROOT / "core").rglob("*")
        if path.is_file()
    }
    for file in {mutation.file for mutation in mutations}:
        own = [mutation for mutation in mutations if mutation.file == file]
        contents[file] = apply_mutations(contents.get(file, ""), own)
    for file, text in contents.items():
        copy = SOURCE / "core" / file
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not copy.exists() or copy.read_text("utf-8") != text:
            copy.write_text(text, "utf-8")


def build_models() -> Path:
    for name in ("c_api", "docs", "include", "tests", "takeaway.pc.in"):
        (SOURCE / name).unlink(missing_ok=True)
        (SOURCE / name).symlink_to(ROOT / name)
    shutil.copy2(ROOT / "CMakeLists.txt", SOURCE)
    flags = f'-DCMAKE_CXX_FLAGS=-include "{MODEL_DIRECTORY}/mutant.h"'
    for step in (
        ["-S", SOURCE, "-B", TREE, "-DBUILD_TESTING=ON", flags, "--log-level=WARNING"],
        ["--build", TREE, "--target", "model_test"],
    ):
        if subprocess.run(["cmake", *map(str, step)], check=False).returncode != 0:
            sys.exit("The mutated copy does not build.")
    return TREE / "tests/model/model_test"


def find_first_failure(
    program: Path, mutant: int, models: str, effort: int
) -> str | None:
    """The model that fails, and how."""
    run = subprocess.run(
        [
            program,
            f"--gtest_filter={models}",
            "--gtest_fail_fast",
            f"--effort={effort}",
        ],
        env={**os.environ, "TAKEAWAY_MUTANT": str(mutant)},
        capture_output=True,
        text=True,
        check=False,
    )
    started = re.findall(
        r"^\[ RUN +\] (\S+)\n(?=\d+ executions|\Z)", run.stdout, re.MULTILINE
    )
    if not started:
        sys.exit(f"No model matches '{models}'.\n{run.stderr}")
    if run.returncode == 0:
        return None
    kind = re.search(r"^failed: ([A-Z ]*[A-Z])", run.stdout, re.MULTILINE)
    return f"{started[-1]}: {kind[1].lower() if kind else 'crash'}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run mutate", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="*", help="as in 'mutex:*'")
    pattern = parser.parse_args().pattern
    mutations = read_mutations()
    chosen = [each for each in mutations if fnmatch.fnmatch(each.name, pattern)]
    if not chosen:
        sys.exit(f"No mutation's name matches '{pattern}'.")
    copy_core(mutations)
    program = build_models()

    models = ":".join({mutation.models for mutation in chosen})
    if failure := find_first_failure(program, 0, models, 1):
        sys.exit(f"A model fails with no mutation. {failure}")
    survivor_count = 0
    for mutation in chosen:
        failure = find_first_failure(
            program, mutation.number, mutation.models, 1
        ) or find_first_failure(program, mutation.number, mutation.models, RETRY_EFFORT)
        survivor_count += failure is None
        print(f"{mutation.name:56} {failure or 'SURVIVED'}", flush=True)
    detected_count = len(chosen) - survivor_count
    print(f"The models detected {detected_count} of {len(chosen)} mutations.")
    sys.exit(survivor_count != 0)


if __name__ == "__main__":
    main()
