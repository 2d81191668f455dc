import json

from example_case import ExampleCase, count_primes_below, find_numbers


class SmallPrograms(ExampleCase):
    def test_hello_visits_each_number_once(self) -> None:
        self.assertCountEqual(
            find_numbers(r"visits (\d+)", self.get_output("hello")), range(1, 16)
        )

    def test_own_threads_count_every_leaf(self) -> None:
        self.assertEqual(self.get_output("own_threads"), f"{2**16} leaves\n")

    def test_polled_worker_receives_every_number(self) -> None:
        self.assertEqual(
            self.get_output("polled_worker"), f"sum {sum(range(100_001))}\n"
        )

    def test_every_file_passes_through_every_group(self) -> None:
        self.assertEqual(
            find_numbers(r"(\d+) files", self.get_output("groups")), [10_000] * 3
        )

    def test_nested_and_parked_jobs_finish(self) -> None:
        self.assertEqual(
            self.get_output("jobs"), f"{count_primes_below(200_000)} primes\n"
        )

    def test_statistics_add_up_and_the_timeline_is_json(self) -> None:
        path = self.directory / "trace.json"
        output = self.get_output("observe", "--workers=2", "--timeline", path)
        self.assertIn(f"{count_primes_below(1_000_000)} primes", output)
        *_, total, first, second = find_numbers(r"(\d+) run", output)
        self.assertEqual([total, first + second], [2**16 - 1] * 2)
        self.assertTrue(json.loads(path.read_bytes())["traceEvents"])
