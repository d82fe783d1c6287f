"""The robot's last completed move, on disk, so that it outlives the node."""

from pathlib import Path

from filelock import FileLock, Timeout

from rl_robot import wire
from rl_robot.errors import UserError

_SIZE = 1024  # Bytes. The file is rewritten in place, which a full disk still allows.


class Journal:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(path.with_suffix(".lock"))
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise UserError(
                f"another robot node is using {path}; end it, or use another namespace"
            ) from None
        path.touch()
        self._file = path.open("r+b", buffering=0)
        text = self._file.read(_SIZE)
        self.last: wire.Outcome | None = None
        if text.strip():
            try:
                self.last = wire.decode(wire.Outcome, text.decode(errors="replace"))
            except UserError as error:
                raise UserError(f"{path} is damaged ({error}); delete it") from None
        self._write(text)

    def keep(self, outcome: wire.Outcome) -> None:
        self._write(wire.encode(outcome).encode())

    def _write(self, text: bytes) -> None:
        self._file.seek(0)
        self._file.write(text.ljust(_SIZE))

    def close(self) -> None:
        self._file.close()
        self._lock.release()
