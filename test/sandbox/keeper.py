"""keeper.py SANDBOX OWNER COMMAND...: run a daemon and answer for all that descends from it.

slurmd, slurmstepd and jobs leave their parent and their session. As a subreaper, the keeper
inherits them, so it can end exactly its own. It does so on SIGTERM, when the folder SANDBOX is
gone, and when the process OWNER (0 for none) has died. It exits once it has no child left.
"""

import ctypes
import os
import shutil
import signal
import sys

PR_SET_CHILD_SUBREAPER = 36
SIGNALS = {signal.SIGTERM, signal.SIGCHLD}


def children():
    with open(f"/proc/self/task/{os.getpid()}/children") as file:
        return [int(pid) for pid in file.read().split()]


def reap():
    """Returns whether any child is left."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def main(sandbox, owner, *command):
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    os.posix_spawnp(
        command[0], command, os.environ, setsigmask=(), setsigdef=(signal.SIGPIPE, signal.SIGINT)
    )
    watched = [sandbox] if owner == "0" else [sandbox, f"/proc/{owner}"]
    ending = False
    while reap():
        if ending:
            for pid in children():
                os.kill(pid, signal.SIGKILL)
        caught = signal.sigtimedwait(SIGNALS, 1)
        ending |= bool(caught) and caught.si_signo == signal.SIGTERM
        ending |= not all(map(os.path.exists, watched))
    if not os.path.exists(watched[-1]):
        # Nobody is left to stop the sandbox, and a release helper stays as long as its folder.
        shutil.rmtree(sandbox, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
