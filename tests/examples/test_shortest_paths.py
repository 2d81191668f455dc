import gzip
import heapq
import lzma
import random

from example_case import WORKER_COUNTS, ExampleCase, find_numbers, make_text_variants

Arc = tuple[int, int, int]

# With a repeated arc, a loop, a free arc and a node that nothing reaches.
GRAPH = "c a town\np sp 5 6\na 1 2 9\na 1 2 7\na 2 2 1\nc again\na 2 3 0\na 1 4 20\na 3 4 5\n"
ANSWER = [4, 12, 26]


def parse_results(output: str) -> list[int]:
    return find_numbers(
        r"(?:nodes reached|greatest distance|sum of distances) +(\d+)", output
    )


def format_dimacs(nodes: int, arcs: list[Arc]) -> str:
    return f"p sp {nodes} {len(arcs)}\n" + "".join(
        f"a {a} {b} {w}\n" for a, b, w in arcs
    )


def compute_expected_results(arcs: list[Arc], source: int) -> list[int]:
    leaving: dict[int, list[Arc]] = {}
    for arc in arcs:
        leaving.setdefault(arc[0], []).append(arc)
    distances: dict[int, int] = {}
    heap = [(0, source)]
    while heap:
        distance, node = heapq.heappop(heap)
        if node not in distances:
            distances[node] = distance
            for _, to, weight in leaving.get(node, []):
                heapq.heappush(heap, (distance + weight, to))
    return [len(distances), max(distances.values()), sum(distances.values())]


class ShortestPaths(ExampleCase):
    def solve(
        self, contents: str | bytes, *more: object, name: str = "g.gr"
    ) -> list[int]:
        path = self.write_file(name, contents)
        return parse_results(
            self.get_output("shortest_paths", "--repeats=1", path, *more)
        )

    def test_generated_network_is_connected_and_agrees(self) -> None:
        for workers in (*WORKER_COUNTS, 64):
            output = self.get_output(
                "shortest_paths", "--side=150", "--workers", workers
            )
            self.assertEqual(parse_results(output)[0], 150 * 150)
            self.assertIn("The two agree", output)

    def test_random_graph_with_a_hub_matches_a_model(self) -> None:
        draw = random.Random(1).randint
        arcs = [(draw(1, 3000), draw(1, 3000), draw(0, 50)) for _ in range(9000)]
        arcs += [(7, node, draw(0, 500)) for node in range(1, 1000)]
        expected = compute_expected_results(arcs, 7) + compute_expected_results(
            arcs, 3000
        )
        for workers in WORKER_COUNTS:
            found = self.solve(format_dimacs(3000, arcs), 7, 3000, "--workers", workers)
            self.assertEqual(found, expected)

    def test_sum_passes_64_bits_without_overflow(self) -> None:
        arcs = [(node, node + 1, 2**32 - 1) for node in range(1, 100_000)]
        expected = compute_expected_results(arcs, 1)
        self.assertGreater(expected[2], 2**64)
        self.assertEqual(self.solve(format_dimacs(100_000, arcs)), expected)

    def test_lone_node(self) -> None:
        self.assertEqual(self.solve("p sp 1 0\n"), [1, 0, 0])

    def test_saved_forms_read_the_same(self) -> None:
        for form, contents in make_text_variants(GRAPH).items():
            with self.subTest(form):
                self.assertEqual(self.solve(contents), ANSWER)

    def test_compressed_files_are_read_whatever_their_name(self) -> None:
        text = GRAPH.encode()
        self.assertEqual(self.solve(lzma.compress(text), name="a $b; 'c'.xz"), ANSWER)
        self.assertEqual(self.solve(gzip.compress(text), name="g.gr.gz"), ANSWER)

    def test_damaged_archive_is_rejected_even_if_its_text_is_whole(self) -> None:
        path = self.write_file("g.gr.xz", lzma.compress(GRAPH.encode())[:-4])
        self.assertIn(
            "xz could not unpack it", self.run_expecting_error("shortest_paths", path)
        )

    def test_malformed_file_gets_its_line_and_cause(self) -> None:
        cases: list[tuple[str | bytes, str]] = [
            ("", 'line 1: the file ends with no "p sp'),
            ("c\na 1 2 3\n", 'line 2: expected "p sp NODES ARCS", found "a"'),
            ("p max 2 1\n", 'line 1: expected "sp", found "max"'),
            ("p sp 0 0\n", 'line 1: the node count is "0"'),
            ("p sp 100000001 0\n", "from 1 to 100000000"),
            ("p sp 2 99999999999999999999\n", "line 1: the arc count is"),
            ("p sp 2 1000000000\na 1 2 3\n", "line 2: the file ends after 1 of"),
            ("p sp 2 1\na 1 2 3\na 2 1 3\n", "line 3: more arcs than the 1"),
            ("p sp 2 1\np sp 2 1\n", 'line 2: expected "a FROM TO WEIGHT"'),
            ("p sp 2 1\r\n\r\na 0 2 3\r\n", 'line 3: the start node is "0"'),
            ("p sp 2 1\na 1 3 3\n", 'line 2: the end node is "3"'),
            ("p sp 2 1\na 1 2\n", "line 2: the weight is missing"),
            ("p sp 2 1\na 1 2 -3\n", 'line 2: the weight is "-3"'),
            ("p sp 2 1\na 1 2 1.5\n", 'line 2: the weight is "1.5"'),
            ("p sp 2 1\na 1 2 4294967296\n", "from 0 to 4294967295"),
            (
                "p sp 2 1\na 1 2 3 4\n",
                'line 2: expected the end of the line, found "4"',
            ),
            ("c" * 70_000, "line 1: the line is longer than"),
            (GRAPH.encode("utf-16"), "save it as UTF-8"),
            (gzip.compress(GRAPH.encode()), "unpack the file if it is compressed"),
        ]
        for contents, message in cases:
            with self.subTest(message):
                path = self.write_file("g.gr", contents)
                self.assertIn(message, self.run_expecting_error("shortest_paths", path))

    def test_bad_arguments_are_named(self) -> None:
        path = self.write_file("g.gr", GRAPH)
        cases: list[tuple[list[object], str]] = [
            ([self.directory / "none.gr"], "none.gr: No such file"),
            ([self.directory], "Is a directory"),
            ([path, 1, 6], 'the source node is "6", not a whole number from 1 to 5'),
            (["--workers=many"], 'workers is "many"'),
            (["--fast"], "--help lists the options"),
        ]
        for arguments, message in cases:
            self.assertIn(
                message, self.run_expecting_error("shortest_paths", *arguments)
            )
