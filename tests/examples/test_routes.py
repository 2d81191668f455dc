import struct
import zlib
from collections import Counter

from example_case import WORKER_COUNTS, ExampleCase, find_numbers, make_text_variants

# The cell at (4, 0) is walled in.
MAP = "type octile\nheight 3\nwidth 5\nmap\n.@.T.\n.GS@W\n..O..\n"
HEADER = "version 1\n"
SCENARIOS = HEADER + (
    "0 my town.map 5 3 0 0 2 0 4\n"  # Cutting the corners would give 2.83.
    "0 my town.map 5 3 0 1 1 2 1.41421356\n"
    "0 my town.map 5 3 1 1 1 1 0\n"
)
BLACK, GREEN, RED = b"\0\0\0", b"\x00\x8c\x3c", b"\xd7\x19\x1e"
BLUE = b"\x56\xb4\xe9"


def count_colours(png: bytes) -> Counter[bytes]:
    """Pixels of each colour, in a PNG with a 4-bit palette and unfiltered rows."""
    chunks: dict[bytes, bytes] = {}
    offset = 8
    while offset < len(png):
        size, kind = struct.unpack_from(">I4s", png, offset)
        chunks[kind] = chunks.get(kind, b"") + png[offset + 8 : offset + 8 + size]
        offset += size + 12
    (width,) = struct.unpack_from(">I", chunks[b"IHDR"])
    rows = bytearray(zlib.decompress(chunks[b"IDAT"]))
    del rows[:: (width + 1) // 2 + 1]  # Each row starts with its filter.
    pixels, palette = rows.hex(), chunks[b"PLTE"]
    return Counter(
        {palette[3 * i : 3 * i + 3]: pixels.count(f"{i:x}") for i in range(16)}
    )


class Routes(ExampleCase):
    def write_input_files(
        self, grid: str | bytes, scenarios: str | bytes
    ) -> list[object]:
        return [self.write_file("t.map", grid), self.write_file("t.scen", scenarios)]

    def test_generated_queries_match_dijkstra(self) -> None:
        for workers in WORKER_COUNTS:
            result = self.run_example(0, "routes", "--workers", workers)
            self.assertIn("100 of 100 lengths match", result.stdout)
            self.assertIn("50 of 100 routes (50%)", result.stderr)

    def test_saved_forms_read_the_same(self) -> None:
        scenarios = make_text_variants(SCENARIOS)
        for form, grid in make_text_variants(MAP).items():
            with self.subTest(form):
                output = self.get_output(
                    "routes", *self.write_input_files(grid, scenarios[form])
                )
                self.assertIn("3 of 3 lengths match", output)

    def test_wrong_length_and_missing_route_are_reported(self) -> None:
        files = self.write_input_files(
            MAP, HEADER + "0 t 5 3 0 0 4 0 9\n0 t 5 3 0 1 1 2 1.41\n"
        )
        output = self.run_example(1, "routes", *files).stdout
        self.assertIn("Query 1 has no route", output)
        self.assertIn("Query 2 has length 1.41421356, not 1.41000000", output)
        output = self.run_example(1, "routes", "--decimals=2", *files).stdout
        self.assertIn("1 of 2 lengths match", output)

    def test_cutoff_ends_the_search_at_the_goal(self) -> None:
        grid = "type octile\nheight 99\nwidth 99\nmap\n" + ("." * 99 + "\n") * 99
        files = self.write_input_files(grid, HEADER + "0 t 99 99 50 50 53 50 3\n")
        picture = self.directory / "route.png"
        output = self.get_output("routes", "--workers=1", "--picture", picture, *files)
        self.assertLess(find_numbers(r"explored (\d+)", output)[0], 99 * 99 / 10)

    def test_picture_shows_the_route_and_the_explored_cells(self) -> None:
        picture = self.directory / "route.png"
        files = self.write_input_files(MAP, SCENARIOS)
        self.get_output("routes", "--workers=1", "--picture", picture, *files)
        colours = count_colours(picture.read_bytes())
        cell = (1024 // 5) ** 2
        cells = [round(colours[colour] / cell) for colour in (GREEN, BLACK, RED, BLUE)]
        self.assertEqual(cells, [1, 3, 1, 2])

    def test_unwritable_picture_is_an_error(self) -> None:
        picture = self.directory / "none" / "route.png"
        files = self.write_input_files(MAP, SCENARIOS)
        self.assertIn(
            "cannot write",
            self.run_expecting_error("routes", "--picture", picture, *files),
        )

    def test_malformed_map_gets_its_line_and_cause(self) -> None:
        for old, new, message in [
            (MAP, "", 'line 1: the file ends before its "type" line'),
            (MAP, SCENARIOS, 'line 1: expected "type", found "version"'),
            ("octile", "hex", 'line 1: expected "octile", found "hex"'),
            ("height 3", "height 8193", 'line 2: height is "8193"'),
            ("height 3", "height 4", "line 7: the file ends after 3 of 4 rows"),
            ("height 3", "height 2", "line 7: more rows than the height of 2"),
            (".GS@W", ".GS@", "line 6: the row has 4 cells, but the width is 5"),
            (".GS@W", ".GS@W.", "line 6: the row has 6 cells"),
            (".GS@W", ".G#@W", "line 6: cell 3 of the row is none of"),
        ]:
            with self.subTest(message):
                files = self.write_input_files(MAP.replace(old, new), SCENARIOS)
                self.assertIn(
                    f"t.map: {message}", self.run_expecting_error("routes", *files)
                )

    def test_malformed_scenario_gets_its_line_and_cause(self) -> None:
        for text, message in [
            ("version 2\n", 'line 1: the version is "2"'),
            (HEADER, "line 1: the file ends with no query"),
            (HEADER + "0 t 5 3 0 0 2 0", "line 2: expected 9 fields"),
            (HEADER + "0 t 3 5 0 0 2 0 4", "line 2: the query is for a map of 3 by 5"),
            (HEADER + "0 t 5 3 1 0 2 0 4", "line 2: the start (1, 0) is not a free"),
            (HEADER + "0 t 5 3 0 0 5 0 4", "line 2: the goal (5, 0) is not a free"),
            (HEADER + "0 t 5 3 -1 0 2 0 4", 'line 2: start x is "-1"'),
            (HEADER + "0 t 5 3 0 0 2 0 4,0", 'line 2: the length is "4,0"'),
            (HEADER + "0 t 5 3 0 0 2 0 nan", 'line 2: the length is "nan"'),
        ]:
            with self.subTest(message):
                files = self.write_input_files(MAP, text)
                self.assertIn(
                    f"t.scen: {message}", self.run_expecting_error("routes", *files)
                )
