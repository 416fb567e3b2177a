"""Calls the service in plain JSON, one line each way, and starts it when there is none."""

from __future__ import annotations

import _socket  # `socket` pulls in enum and selectors, which a hook cannot afford
import json
import os
import stat
import sys
import zlib

from curator_tui import __version__
from curator_tui.errors import CuratorError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ATTEMPTS = 4


def socket_path(workspace: str) -> str:
    """Short, private, and the same from a shell, a hook and cron, whose TMPDIR may differ."""
    folder = f"/tmp/curator-{os.getuid()}"
    os.makedirs(folder, mode=0o700, exist_ok=True)
    found = os.lstat(folder)
    if found.st_uid != os.getuid() or found.st_mode & 0o077 or not stat.S_ISDIR(found.st_mode):
        raise CuratorError(f"{folder} must be a folder that only you can enter. Remove it and try again.")
    name = os.fsencode(workspace)
    return f"{folder}/{zlib.crc32(name):08x}{zlib.adler32(name):08x}.sock"


def service_command(workspace: str) -> list[str]:
    # -P keeps the current folder, which may be anybody's project, off the import path.
    return [sys.executable, "-P", "-m", "curator_tui.service", workspace]


def service_environment() -> dict[str, str]:
    # Each of glibc's arenas keeps what was freed in it. Idle BLAS threads spin on cores that the models need.
    return {**os.environ, "MALLOC_ARENA_MAX": "1", "OPENBLAS_NUM_THREADS": "1"}


class Connection:
    """For one thread at a time."""

    def __init__(self, workspace: str) -> None:
        self.workspace = os.path.realpath(workspace)
        self._socket: _socket.socket | None = None

    def call(
        self, method: str, params: dict[str, Any], *, timeout: float | None = None, start: bool = True
    ) -> Any:
        return json.loads(self.exchange(method, params, timeout=timeout, start=start))

    def exchange(
        self, method: str, params: dict[str, Any], *, timeout: float | None = None, start: bool = True
    ) -> bytes:
        """The result as JSON. The token lets a new service recognise a verdict that a dying one took."""
        request = {"method": method, "params": params, "version": __version__, "token": os.urandom(8).hex()}
        for attempt in range(ATTEMPTS):
            try:
                reply = self._send({**request, "again": attempt > 0}, timeout)
            except TimeoutError as error:
                self.close()
                raise CuratorError("The service did not answer in time.") from error
            except OSError as error:
                self.close()
                if not start:
                    raise CuratorError("The service is not running.") from error
                self.spawn()
                continue
            if reply.startswith(b"!"):
                self.close()
                raise CuratorError(json.loads(reply[1:]))
            return reply
        raise CuratorError(f"The service keeps stopping. See {self.workspace}/.curator/service.log.")

    def _send(self, request: dict[str, Any], timeout: float | None) -> bytes:
        if self._socket is None:
            self._socket = _socket.socket(_socket.AF_UNIX)
            self._socket.connect(socket_path(self.workspace))
        self._socket.settimeout(timeout)
        self._socket.sendall(json.dumps(request).encode() + b"\n")
        chunks = [b""]
        while not chunks[-1].endswith(b"\n"):
            chunks.append(self._socket.recv(1 << 20))
            if not chunks[-1]:
                raise ConnectionResetError
        return b"".join(chunks)

    def spawn(self) -> None:
        """Start the service. Returns once its socket is there, long before it has loaded."""
        import subprocess

        done = subprocess.run(
            [*service_command(self.workspace), "--detach"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
            cwd="/",
            env=service_environment(),
        )
        if done.returncode > 0:
            raise CuratorError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])

    def stop(self) -> bool:
        """Stop the service and wait until it has gone. False if none was running."""
        try:
            self._send({"method": "stop"}, None)
        except OSError as error:
            # The service answers by closing the connection, which happens as its process ends.
            return not isinstance(error, FileNotFoundError | ConnectionRefusedError)
        finally:
            self.close()
        return True

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    __del__ = close
