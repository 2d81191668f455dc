"""Runs the layering check on small source trees."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECKER = Path(__file__).resolve().with_name("check_layers.py")
HEADERS = (
    "c_api/handles.h",
    "core/base/status.h",
    "core/scheduler/worker.h",
    "core/sync/mutex.h",
    "tests/support/queue.h",
)


def run_checker(files):
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        return subprocess.run(
            [sys.executable, CHECKER],
            cwd=root,
            capture_output=True,
            text=True,
            check=False,
        )


def check_file(name, text):
    return run_checker(dict.fromkeys(HEADERS, "") | {name: text})


class CheckLayersTest(unittest.TestCase):
    def assert_error(self, result, message):
        self.assertEqual(result.returncode, 1)
        self.assertIn(message, result.stdout)

    def test_accepts_own_layer_lower_layers_and_external_headers(self):
        for line in (
            '#include "core/sync/mutex.h"',
            '#include "core/base/status.h"',
            '#include "absl/cleanup/cleanup.h"',
            "#include <atomic>",
            '// #include "core/scheduler/worker.h"',
        ):
            with self.subTest(line):
                result = check_file("core/sync/mutex.cc", line)
                self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_rejects_higher_layers_and_files_outside_the_library(self):
        for line, header in (
            ('#include "core/scheduler/worker.h"', "core/scheduler/worker.h"),
            ("#  include <core/scheduler/worker.h>", "core/scheduler/worker.h"),
            ('#include "../../scheduler/worker.h"', "core/scheduler/worker.h"),
            ('#include "c_api/handles.h"', "c_api/handles.h"),
            ('#include "tests/support/queue.h"', "tests/support/queue.h"),
        ):
            with self.subTest(line):
                self.assert_error(
                    check_file("core/sync/linux/futex.h", f"\n{line}\n"),
                    f"core/sync/linux/futex.h:2: includes {header}; expected",
                )

    def test_rejects_a_directory_that_is_not_a_layer(self):
        self.assert_error(
            check_file("core/utilities/text.h", ""),
            "core/utilities/text.h: its directory is not in LAYERS",
        )

    def test_rejects_a_tree_without_sources(self):
        self.assert_error(run_checker({}), "has no library sources")
