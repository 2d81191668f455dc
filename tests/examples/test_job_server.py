import re
import signal

from example_case import WORKER_COUNTS, ExampleCase, count_primes_below, find_numbers


class JobServer(ExampleCase):
    def test_end_of_input_drains_every_job_through_a_small_queue(self) -> None:
        lines = range(1, 501)
        jobs = "".join(f"{line % 7} {line * 3}\n" for line in lines)
        expected = [
            f"job {n}: {count_primes_below(n * 3)} primes below {n * 3}" for n in lines
        ]
        for workers in WORKER_COUNTS:
            arguments = ("--capacity=4", "--workers", workers)
            result = self.run_example(0, "job_server", *arguments, stdin=jobs)
            *results, summary = result.stdout.splitlines()
            self.assertCountEqual(results, expected)
            self.assertEqual(summary, "500 run, 0 dropped")

    def test_bad_line_is_reported_and_the_rest_are_served(self) -> None:
        result = self.run_example(1, "job_server", stdin="1 10\n1 ten\n1 20\n")
        self.assertIn('line 2: the limit is "ten"', result.stderr)
        self.assertCountEqual(find_numbers(r"job (\d+)", result.stdout), [1, 3])

    def test_answers_while_input_is_open_and_stops_at_a_signal(self) -> None:
        server = self.start_example("job_server")
        assert server.stdin and server.stdout
        for line in (1, 2, 3):
            print("0 100", file=server.stdin, flush=True)
            self.assertEqual(
                server.stdout.readline(), f"job {line}: 25 primes below 100\n"
            )
        server.send_signal(signal.SIGINT)
        self.assertEqual(server.stdout.read(), "3 run, 0 dropped\n")
        self.assertEqual(server.wait(), 0)

    def test_signal_drops_waiting_jobs_and_frees_a_blocked_sender(self) -> None:
        server = self.start_example("job_server", "--workers=1", "--capacity=50")
        assert server.stdin and server.stdout
        print("0 500000\n" * 400, file=server.stdin, flush=True)
        output = server.stdout.readline()
        server.send_signal(signal.SIGTERM)
        output += server.stdout.read()
        self.assertEqual(server.wait(), 0)

        ended = sorted(find_numbers(r"job (\d+)", output))
        self.assertEqual(ended, list(range(1, len(ended) + 1)))
        self.assertLess(len(ended), 400)
        dropped = len(re.findall(": dropped", output))
        self.assertGreater(dropped, 0)
        self.assertIn(f"\n{len(ended) - dropped} run, {dropped} dropped\n", output)
