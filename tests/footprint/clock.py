"""A daemon's clock that moves in steps, through libfaketime.

A step waits until the daemon has done all that the last one gave it. So a day takes about a
minute, and a busy machine cannot make a save or a device look late.
"""

import os
import tempfile
import time
from pathlib import Path

from programs import PATIENCE
from rig import Connection


class SteppedClock:
    def __init__(self, now: int) -> None:
        # In memory, so that its access times are no writes of the daemon's.
        self.file = tempfile.NamedTemporaryFile(dir="/dev/shm")  # noqa: SIM115
        self.set(now)
        # The plain library is not safe for a program with threads.
        library = next(Path("/usr/lib").glob("**/faketime/libfaketimeMT.so.1"))
        self.environment = {
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": self.file.name,
            "FAKETIME_NO_CACHE": "1",
            "TZ": "UTC",
        }

    def set(self, now: int) -> None:
        """`now` is Unix time. The file is written in place, so that it is never seen empty."""
        os.pwrite(self.file.fileno(), f"{now - time.time():+012.3f}\n".encode(), 0)


def is_idle(pid: int) -> bool:
    """Whether no thread is running, waiting to run or waiting for the disk."""
    try:
        threads = [it.read_text() for it in Path(f"/proc/{pid}/task").glob("*/stat")]
    except (FileNotFoundError, ProcessLookupError):
        return False
    return all(it.rpartition(") ")[2][0] in "SZ" for it in threads)


def settle(pid: int, devices: Connection) -> None:
    """Returns once the daemon is idle, and it and the devices have no more to say to each other."""
    quiet_rounds = 0
    # The broker may answer the daemon, as it does a ping, with nothing for the devices to hear.
    while quiet_rounds < 2:
        heard = devices.heard
        devices.echo()
        deadline = time.monotonic() + PATIENCE
        while not is_idle(pid):
            if time.monotonic() > deadline:
                raise TimeoutError("Hearth never came to rest")
            time.sleep(0.0005)
        quiet_rounds = quiet_rounds + 1 if devices.heard == heard + 1 else 0
