"""Linux: how a child of root becomes an ordinary user, and can still import what it could."""

import os
import sys
from collections.abc import Sequence


def become(user: int, libraries: Sequence[str]) -> None:
    """Give up root for good, for the user and the group that have this number.

    Python may be installed under a folder that only root can enter. So each folder of modules is
    opened first, and any that is then out of reach is used through its open handle.
    """
    assert sys.platform == "linux"
    folders = filter(os.path.isdir, dict.fromkeys([*sys.path, *libraries]))
    handles = {folder: os.open(folder, os.O_RDONLY) for folder in folders}
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    ways_round = {}
    for folder, handle in handles.items():
        if os.access(folder, os.R_OK | os.X_OK):
            os.close(handle)
        elif os.access(way_round := f"/proc/self/fd/{handle}", os.R_OK | os.X_OK):
            ways_round[folder] = way_round
        else:  # a correct submission could fail at an import
            raise PermissionError(f"only root can read {folder}, which Python needs")

    def reachable(path: str) -> str:
        for folder, way_round in ways_round.items():
            if f"{path}/".startswith(f"{folder}/"):
                return way_round + path.removeprefix(folder)
        return path

    of_packages = (vars(module).get("__path__") for module in sys.modules.values())
    for paths in (sys.path, *of_packages):
        if isinstance(paths, list):
            paths[:] = map(reachable, paths)
