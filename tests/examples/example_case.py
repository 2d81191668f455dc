"""Runs the examples, and writes their input files."""

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from math import isqrt
from pathlib import Path

WORKER_COUNTS = (1, 2, 8)


def make_command(name: str, *arguments: object) -> list[str]:
    program = Path(os.environ["EXAMPLES"], name)
    if not program.exists():
        raise AssertionError(f"{name} was not built: see docs/examples/README.md")
    emulator = shlex.split(os.environ.get("EMULATOR", ""))
    return [*emulator, str(program), *map(str, arguments)]


def find_numbers(pattern: str, text: str) -> list[int]:
    return [int(found) for found in re.findall(pattern, text)]


def count_primes_below(limit: int) -> int:
    sieve = bytearray([0, 0]) + bytearray([1]) * limit
    for factor in range(2, isqrt(limit) + 1):
        sieve[2 * factor :: factor] = bytes(len(sieve[2 * factor :: factor]))
    return sieve[:limit].count(1)


def make_text_variants(text: str) -> dict[str, bytes]:
    """Forms of one file that must all read the same."""
    forms = {
        "CRLF": text.replace("\n", "\r\n"),
        "CR": text.replace("\n", "\r"),
        "byte-order mark": "\ufeff" + text,
        "tabs": text.replace(" ", "\t"),
        "padding": text.replace(" ", "  ").replace("\n", " \t\n "),
        "blank lines": "\n" + text.replace("\n", "\n\n"),
        "no last line end": text.rstrip(),
    }
    return {name: form.encode() for name, form in forms.items()}


class ExampleCase(unittest.TestCase):
    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def write_file(self, name: str, contents: str | bytes) -> Path:
        path = self.directory / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def run_example(
        self, status: int, name: str, *arguments: object, stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            make_command(name, *arguments),
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        # A sanitizer's report also ends a program with status 1.
        self.assertNotRegex(result.stderr, "Sanitizer|runtime error")
        return result

    def get_output(self, name: str, *arguments: object) -> str:
        return self.run_example(0, name, *arguments).stdout

    def run_expecting_error(self, name: str, *arguments: object) -> str:
        return self.run_example(1, name, *arguments).stderr

    def start_example(self, name: str, *arguments: object) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            make_command(name, *arguments),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process
