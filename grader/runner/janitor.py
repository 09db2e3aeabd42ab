"""A script that outlives the grader by a moment, to clear up however the grader ended.

Its argument is a folder. Its input lines are `+PID` and `-PID`. When the input closes,
it kills each process that is still listed and removes the folder.
"""

import os
import signal
import sys


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    running: set[int] = set()
    for line in sys.stdin:
        (running.add if line[0] == "+" else running.discard)(int(line[1:]))
    for pid in running:
        try:  # noqa: SIM105 - importing contextlib would slow every start
            os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        except OSError:
            pass
    for _ in range(50):  # a process that has just been killed may still hold a file
        if not os.path.exists(sys.argv[1]):
            break
        import shutil
        import time

        shutil.rmtree(sys.argv[1], ignore_errors=True)
        time.sleep(0.02)


if __name__ == "__main__":
    main()
