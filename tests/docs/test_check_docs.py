"""Shows that the check of the manual can fail, and only when it should."""

import tempfile
import unittest
from pathlib import Path

from check_docs import check_page, list_compiled_files, select_built_sources

FILES = {
    "built.c": "int main(void) {\n  if (ready)\n    Run();\n}\n",
    "included.c": "Included();\n",
    "unbuilt.c": "Unbuilt();\n",
    "other.md": "# The `tq_job` handle\n",
}


def check_markdown(markdown: str) -> str:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name).resolve()
        for file, text in {**FILES, "page.md": markdown}.items():
            (directory / file).write_text(text)
        files = set(directory.iterdir())
        unity_file = directory / "Unity" / "unity_0_c.c"
        unity_file.parent.mkdir()
        unity_file.write_text(f'#include "{directory}/included.c"\n')
        compiled = list_compiled_files([directory / "built.c", unity_file])
        sources = select_built_sources(files, compiled)
        return "\n".join(check_page(directory / "page.md", files, sources))


class CheckDocsTest(unittest.TestCase):
    def test_accepts_excerpts_commands_and_live_links(self) -> None:
        for markdown in (
            "```c\nif (ready)\n  Run();\n```",
            "```c\nIncluded();\n```",
            "```sh\n./run demo\n```",
            "[a](built.c) [b](other.md#the-tq_job-handle) [c](https://example.com)",
        ):
            with self.subTest(markdown):
                self.assertEqual(check_markdown(markdown), "")

    def test_names_each_error(self) -> None:
        for markdown, error in (
            ("\n```c\nif (ready)\n  Walk();\n```", "page.md:2: the block is not"),
            ("```c\nint main(void) {\n}\n```", "not an excerpt"),
            ("```c\nUnbuilt();\n```", "not an excerpt"),
            ("```rust\nRun();\n```", "not an excerpt"),
            ("```\nRun();\n```", "label it"),
            ("    Run();", "label it"),
            ("| a |\n| - |\n| [a](gone.md) |", "gone.md is not a file"),
            ("![chart](gone.svg)", "gone.svg is not a file"),
            ("[a](other.md#gone)", "names no heading"),
        ):
            with self.subTest(markdown):
                self.assertIn(error, check_markdown(markdown))
