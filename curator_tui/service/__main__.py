"""`python -m curator_tui.service WORKSPACE [--detach]`: claims the socket at once, and loads afterwards."""

import fcntl
import os
import socket
import sys
import time

from curator_tui.client.wire import socket_path
from curator_tui.errors import CuratorError

PATIENCE_SECONDS = 60


def _claim(address: str) -> socket.socket | None:
    """None if another service answers. One that is stopping keeps the lock until its files are closed."""
    lock = os.open(f"{address}.lock", os.O_CREAT | os.O_RDWR, 0o600)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(address) == 0:
                    return None
            if time.monotonic() > deadline:
                raise CuratorError("The previous service neither answers nor stops.") from None
            time.sleep(0.01)
    if os.path.lexists(address):
        os.unlink(address)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(address)
    os.chmod(address, 0o600)
    listener.listen(128)
    return listener


def main() -> None:
    workspace, detach = sys.argv[1], "--detach" in sys.argv[2:]
    try:
        if not os.path.isdir(workspace):
            raise CuratorError(f"The workspace {workspace} is not a folder.")
        listener = _claim(socket_path(workspace))
    except (CuratorError, OSError) as error:
        sys.exit(str(error))
    if not listener:
        sys.exit(0 if detach else "curator: A service is running here already. `curator stop` ends it.")
    if detach:
        if os.fork():
            os._exit(0)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())

    from curator_tui.service.server import Server

    Server(workspace, listener, detach).run()


if __name__ == "__main__":
    main()
