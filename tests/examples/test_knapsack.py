from example_case import WORKER_COUNTS, ExampleCase, find_numbers


class Knapsack(ExampleCase):
    """The program fails if a value differs, or a node is neither run nor dropped."""

    def test_matches_dynamic_programming(self) -> None:
        for workers in (*WORKER_COUNTS, 64):
            output = self.get_output("knapsack", "--items=50", "--workers", workers)
            self.assertIn("Every value matches", output)

    def test_nodes_left_after_a_proof_are_dropped(self) -> None:
        output = self.get_output("knapsack", "--workers=1")
        self.assertGreater(sum(find_numbers(r"(\d+)\n", output)), 0)

    def test_tiny_instances_match(self) -> None:
        for items in (1, 2, 5, 12):
            output = self.get_output("knapsack", "--items", items, "--instances=60")
            self.assertIn("Every value matches", output)
