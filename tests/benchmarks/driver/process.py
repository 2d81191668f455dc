"""A running program that answers requests, one line for one line."""

import re
import select
import subprocess
from pathlib import Path

from .build import ENVIRONMENT
from .model import BenchError, Reply

REPLY_TIMEOUT_SECONDS = 120


class BenchmarkProcess:
    def __init__(self, path: Path, directory: Path) -> None:
        """Files that requests name are in `directory`."""
        if not path.is_file():
            raise BenchError(f"no program at {path}")
        self._name = path.name
        self._process = subprocess.Popen(
            [path],
            cwd=directory,
            env=ENVIRONMENT,
            text=True,
            bufsize=1,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def close(self) -> None:
        with self._process:
            self._process.kill()

    def send_request(self, request: str) -> Reply:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        print(request, file=requests)
        if not select.select([replies], [], [], REPLY_TIMEOUT_SECONDS)[0]:
            raise BenchError(f"{self._name} hangs on: {request}")
        line = replies.readline()
        if not line:
            status = self._process.wait()
            raise BenchError(f"{self._name} ended with status {status} on: {request}")
        fields = (word.split("=") for word in line.split())
        return {name: int(value) for name, value in fields}

    def read_memory_bytes(self, field: str) -> int:
        """The bytes of VmRSS, VmHWM or another field of proc_pid_status(5)."""
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(re.findall(rf"{field}:\s*(\d+) kB", status)[0]) * 1024
