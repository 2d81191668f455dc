"""Public benchmark inputs, which are not part of the repository."""

import lzma
import os
from pathlib import Path

from example_case import ExampleCase
from test_shortest_paths import parse_results


def get_data_path(name: str) -> Path:
    return Path(os.environ["DATA"], name)


class NewYork(ExampleCase):
    def test_three_sources_give_the_known_answers(self) -> None:
        known = {
            1: [264346, 1440081, 186686642878],
            132432: [264346, 1134629, 122380401132],
            200000: [264346, 1015141, 101724714106],
        }
        output = self.get_output(
            "shortest_paths", "--repeats=1", get_data_path("NY.gr.xz"), *known
        )
        self.assertEqual(
            parse_results(output), [n for row in known.values() for n in row]
        )


class BerlinSample(ExampleCase):
    def test_every_hundredth_length_is_optimal(self) -> None:
        lines = lzma.decompress(
            get_data_path("Berlin_0_1024.map.scen.xz").read_bytes()
        ).splitlines()
        sample = self.write_file("sample.scen", b"\n".join(lines[::100]))
        output = self.get_output(
            "routes", get_data_path("Berlin_0_1024.map.xz"), sample
        )
        self.assertIn("38 of 38 lengths match", output)


class Berlin(ExampleCase):
    def test_every_length_is_optimal(self) -> None:
        files = (
            get_data_path("Berlin_0_1024.map.xz"),
            get_data_path("Berlin_0_1024.map.scen.xz"),
        )
        self.assertIn("3850 of 3850 lengths match", self.get_output("routes", *files))
