"""Starts the service on a free loopback port, and talks to it there."""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPResponse

from example_case import ExampleCase, count_primes_below, find_numbers

# Takes hours, so a test that asks for it ends only if it is cancelled.
ENDLESS = "/work?below=4294967295"


def read_response(client: socket.socket) -> tuple[int, str]:
    with client, HTTPResponse(client) as reply:
        reply.begin()
        return reply.status, reply.read().decode()


class Service(ExampleCase):
    def start_service(self, *arguments: object) -> None:
        self.service = self.start_example("service", "--port=0", *arguments)
        assert self.service.stdout
        (self.port,) = find_numbers(
            r"127\.0\.0\.1:(\d+)", self.service.stdout.readline()
        )

    def tearDown(self) -> None:
        self.service.send_signal(signal.SIGTERM)
        self.assertEqual(self.service.wait(), 0)

    def send(self, request: str) -> socket.socket:
        client = socket.create_connection(("127.0.0.1", self.port))
        self.addCleanup(client.close)
        client.sendall(request.encode())
        return client

    def send_get(self, target: str) -> socket.socket:
        return self.send(f"GET {target} HTTP/1.1\r\nHost: localhost\r\n\r\n")

    def get(self, target: str) -> tuple[int, str]:
        return read_response(self.send_get(target))

    def wait_for_stats(self, *lines: str) -> None:
        while not set(lines) <= set(self.get("/stats")[1].splitlines()):
            pass

    def test_every_answer_is_right_under_load(self) -> None:
        self.start_service()
        targets = ["/work"] * 10
        for limit in range(0, 30_000, 200):
            targets += [f"/work?below={limit}", "/health"]
        with ThreadPoolExecutor(16) as clients:
            replies = list(clients.map(self.get, targets))
        for target, (status, body) in zip(targets, replies):
            self.assertEqual(status, 200)
            if target == "/health":
                self.assertEqual(body, "ok\n")
            else:
                (limit,) = find_numbers(r"=(\d+)", target) or find_numbers(
                    r"below (\d+)", body
                )
                self.assertEqual(
                    body, f"{count_primes_below(limit)} primes below {limit}\n"
                )
        self.wait_for_stats("ended 160", "cancelled 0")

    def test_health_answers_while_every_thread_is_busy(self) -> None:
        self.start_service("--threads=2")
        for _ in range(3):
            self.send_get(ENDLESS)
        self.wait_for_stats("running 2", "queued 1")
        self.assertEqual(self.get("/health"), (200, "ok\n"))

    def test_leaving_cancels_running_and_queued_jobs(self) -> None:
        self.start_service("--threads=1")
        clients = [self.send_get(ENDLESS) for _ in range(5)]
        self.wait_for_stats("running 1", "queued 4")
        for client in clients:
            client.close()
        self.assertEqual(self.get("/work?below=100"), (200, "25 primes below 100\n"))
        self.wait_for_stats("cancelled 5")

    def test_work_past_capacity_is_rejected(self) -> None:
        self.start_service("--threads=1", "--capacity=1")
        self.send_get(ENDLESS)
        self.wait_for_stats("running 1")
        self.send_get(ENDLESS)
        self.wait_for_stats("queued 1")
        self.assertEqual(self.get("/work")[0], 503)

    def test_signal_answers_waiting_clients_and_closes_silent_ones(self) -> None:
        self.start_service("--threads=1")
        silent = self.send("")
        waiting = [self.send_get(ENDLESS) for _ in range(3)]
        self.wait_for_stats("running 1", "queued 2")
        self.service.send_signal(signal.SIGINT)
        self.assertEqual([read_response(client)[0] for client in waiting], [503] * 3)
        self.assertEqual(silent.recv(1), b"")
        self.service.wait()

    def test_request_may_come_in_pieces(self) -> None:
        self.start_service()
        client = self.send("GET /health HTTP/1.1\r\n\r")
        self.assertEqual(self.get("/health")[0], 200)
        client.sendall(b"\n")
        self.assertEqual(read_response(client), (200, "ok\n"))

    def test_bad_requests_get_their_status(self) -> None:
        self.start_service()
        for request, status in [
            ("GET /nowhere HTTP/1.1\r\n\r\n", 404),
            ("GET /work?below=-1 HTTP/1.1\r\n\r\n", 400),
            ("GET /work?below=4294967296 HTTP/1.1\r\n\r\n", 400),
            ("POST /work HTTP/1.1\r\n\r\n", 405),
            ("hello\r\n\r\n", 400),
            ("\0\r\n\r\n", 400),
            ("x" * 8192, 431),
        ]:
            self.assertEqual(read_response(self.send(request))[0], status, request[:40])

    def test_taken_port_is_named(self) -> None:
        self.start_service()
        message = self.run_expecting_error("service", "--port", self.port)
        self.assertIn(f"cannot listen on port {self.port}", message)
