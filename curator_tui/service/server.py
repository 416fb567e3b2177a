"""The process's life: it takes connections, answers each line, and ends when it is idle or out of date."""

import gc
import logging
import os
import shutil
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import NoReturn

import msgspec

from curator_tui import __version__, paths
from curator_tui.client.wire import service_command
from curator_tui.errors import CuratorError
from curator_tui.service.core import log
from curator_tui.service.dispatch import Request, dispatch
from curator_tui.service.doctor import examine_failed_start
from curator_tui.service.facade import Facade
from curator_tui.service.parts import Parts

IDLE_SECONDS = 30 * 60
TICK_SECONDS = 2.0
LONGEST_REQUEST = 16 << 20
LOG_BYTES = 1 << 20


class Server:
    def __init__(self, workspace: str, listener: socket.socket, detached: bool) -> None:
        self._root, self._listener, self._detached = Path(workspace), listener, detached
        self._address: str = listener.getsockname()
        self._inode = os.stat(self._address).st_ino
        self._asked_at = time.monotonic()
        self._is_first = not (self._root / paths.STATE).exists()
        self._ending = threading.Lock()

    def run(self) -> NoReturn:
        # A request must not sit out the default 5 ms each time that it needs the interpreter back.
        sys.setswitchinterval(0.0005)
        try:
            self._parts = self._open()
        except CuratorError as error:
            self._refuse(error)
        self._facade = Facade(self._parts)
        # What was loaded lives for good. Unscanned, it causes no long collection between two keys.
        gc.freeze()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: threading.Thread(target=self._end).start())
        if not self._detached:
            self._parts.worker.begin()
        self._listener.settimeout(TICK_SECONDS)
        while True:
            with suppress(TimeoutError):
                connection, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()
            idle = time.monotonic() - self._asked_at > IDLE_SECONDS and not self._parts.core.work
            if not self._owns_socket() or self._parts.is_outdated() or (idle and self._detached):
                self._end(again=True)

    def _open(self) -> Parts:
        try:
            parts = Parts(self._root)
        except OSError as error:
            raise CuratorError(f"The service cannot start: {error}.") from error
        memory = self._root / parts.core.desk.memory_path
        if memory.exists() and not memory.stat().st_mode & 0o077:
            # What is made from a private MEMORY.md is as private.
            os.umask(0o077)
        file = self._root / paths.STATE / "service.log"
        handler = RotatingFileHandler(file, maxBytes=LOG_BYTES, backupCount=1, delay=True)
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        return parts

    def _refuse(self, error: CuratorError) -> NoReturn:
        """Tell the client that started us why we cannot run. The next one tries afresh."""
        self._listener.settimeout(TICK_SECONDS if self._detached else 0.001)
        with suppress(OSError, msgspec.DecodeError), self._listener.accept()[0] as connection:
            request = msgspec.json.decode(connection.makefile("rb").readline(), type=Request)
            os.unlink(self._address)
            if request.method == "doctor":
                mend = bool(msgspec.json.decode(request.params).get("mend"))
                connection.sendall(msgspec.json.encode(examine_failed_start(self._root, error, mend)) + b"\n")
            else:
                connection.sendall(_failure(str(error)))
        sys.exit(f"curator: {error}")

    def _serve(self, connection: socket.socket) -> None:
        with suppress(OSError), connection, connection.makefile("rb") as lines:
            while line := lines.readline(LONGEST_REQUEST):
                self._asked_at = time.monotonic()
                if not line.endswith(b"\n"):
                    while lines.readline(LONGEST_REQUEST)[-1:] not in b"\n":
                        pass
                    connection.sendall(_failure(f"A request holds at most {LONGEST_REQUEST >> 20} MB."))
                else:
                    connection.sendall(self._answer(line))

    def _answer(self, line: bytes) -> bytes:
        try:
            request = msgspec.json.decode(line, type=Request)
            if request.method == "stop":
                self._end()
            if request.version != __version__ or self._ending.locked() or self._parts.is_outdated():
                # The client finds the connection closed, and asks a new service.
                self._end(again=request.version == __version__)
            return dispatch(self._facade, self._parts, request) + b"\n"
        except CuratorError as error:
            return _failure(str(error))
        except msgspec.DecodeError as error:
            return _failure(f"Bad request: {str(error).replace('$.', '')}")
        except OSError as error:
            return _failure(f"{error.filename or 'A file'}: {error.strerror or error}.")
        except Exception as error:
            log.exception("A request failed")
            return _failure(f"Unexpected {type(error).__name__}: {error}. See {paths.STATE}/service.log.")

    def _owns_socket(self) -> bool:
        return os.path.exists(self._address) and os.stat(self._address).st_ino == self._inode

    def _end(self, again: bool = False) -> NoReturn:
        self._ending.acquire()
        try:
            if self._owns_socket():
                os.unlink(self._address)
            self._parts.close()
            if self._is_first and not self._parts.worker.has_begun:
                # There were only dry runs, and those leave nothing behind.
                shutil.rmtree(self._root / paths.STATE)
        except Exception:
            log.exception("Closing failed")
        if again and not self._detached:
            os.execv(sys.executable, service_command(str(self._root)))
        os._exit(0)


def _failure(message: str) -> bytes:
    return b"!" + msgspec.json.encode(message.encode(errors="replace").decode()) + b"\n"
