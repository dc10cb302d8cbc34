"""Starting, finding and awaiting processes, always by recorded pid."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

LOOPBACK = "127.0.0.1"
KEEPER = Path(__file__).with_name("keeper.py")


class SandboxError(Exception):
    """A failure whose message says all that the user needs."""


def wait_until(condition, what, seconds=60):
    """Polls until condition() is true, and returns its value."""
    deadline = time.monotonic() + seconds
    pause = 0.02
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise SandboxError(f"waited {seconds} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.3)
    return value


def birth(pid):
    """When a live process started, which tells it from a later one with its pid. Else None."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return None
    return int(fields[19]) if fields and fields[0] != b"Z" else None


class Process:
    """A process that may have been started by an earlier command."""

    def __init__(self, pid, born=None):
        self.pid = pid
        self.born = born or birth(pid)

    def __str__(self):
        return f"{self.pid} {self.born or -1}"

    @classmethod
    def parse(cls, line):
        return cls(*map(int, line.split()))

    def alive(self):
        return self.born is not None and birth(self.pid) == self.born

    def signal(self, number):
        if self.alive():
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def wait(self):
        wait_until(lambda: not self.alive(), f"process {self.pid} to end")


def spawn_kept(command, *, sandbox, owner, log, env, hold=()):
    """Starts a command under a keeper, which holds the sockets in `hold` for as long as it lives."""
    with log.open("ab") as output:
        keeper = subprocess.Popen(
            [sys.executable, "-IS", KEEPER, sandbox, str(owner), *command],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=sandbox,
            env=env,
            start_new_session=True,
            pass_fds=[held.fileno() for held in hold],
        )
    return Process(keeper.pid)


def holders(folder, program):
    """The processes that run this program and have a file under this folder open."""
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            if os.readlink(f"/proc/{pid}/exe").endswith(f"/{program}") and any(
                os.readlink(fd).startswith(f"{folder}/") for fd in Path(f"/proc/{pid}/fd").iterdir()
            ):
                found.append(Process(int(pid)))
    return found


class Ports:
    """Free ports that stay ours, also while their daemon is down.

    The kernel hands nobody else a port that is bound. A daemon can still listen on it, because both
    sockets have SO_REUSEADDR and this one never listens.
    """

    def __init__(self):
        self.sockets = []

    def reserve(self):
        held = socket.socket()
        self.sockets.append(held)
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind((LOOPBACK, 0))
        return held.getsockname()[1]

    def close(self):
        for held in self.sockets:
            held.close()
