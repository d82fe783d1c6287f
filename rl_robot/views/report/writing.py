"""Writing a report, once or for as long as its runs go on."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from rl_robot.errors import UserError
from rl_robot.experiments.checkpoint import replacing
from rl_robot.values import parse
from rl_robot.values import path as a_path
from rl_robot.views.report.entries import is_run, read_entry
from rl_robot.views.report.images import export_figures
from rl_robot.views.report.page import GENERATOR, page
from rl_robot.views.report.parts import Entry

Place = str | Path

_PERIOD = 2.0  # s between looks at a run, at least.
_REST = 4  # Times as long as a page took. The robot's nodes need the processor more.
_NAP = 0.1  # s


def report(
    *runs: Place, out: Place = "report.html", figures: Place | None = None, gif: Place | None = None
) -> dict[str, Any]:
    """Write one page on run folders. Returns what `rl-robot report --json` prints.

    `figures` names a folder for each figure as PNG and SVG, and `gif` a file for one run's replay.
    """
    return Report(runs, out, figures, gif).write()


class Report:
    def __init__(
        self, runs: Sequence[Place], out: Place, figures: Place | None, gif: Place | None
    ) -> None:
        """Raises now if it could not write, or if writing would cost a file."""
        self._runs = _named([parse("a run", run, a_path) for run in runs])
        self.out = Path(out).expanduser()
        self._figures, self._gif = (p and Path(p).expanduser() for p in (figures, gif))
        self._read: dict[str, tuple[Any, Entry]] = {}
        if not runs or (gif and len(self._runs) > 1):
            raise UserError("--gif shows one run; give just one" if runs else "give a run folder")
        _require_file("--out", self.out, (".html", ".htm"))
        if self.out.is_file():
            with self.out.open("rb") as file:
                if (head := file.read(400)) and GENERATOR.encode() not in head:
                    raise UserError(f"{self.out} is not a report, so it stays; set --out")
        if self._gif:
            _require_file("--gif", self._gif, (".gif",))
        for option, path in ("--out", self.out), ("--figures", self._figures), ("--gif", self._gif):
            for run in self._runs.values() if path else ():
                if path and path.resolve().is_relative_to(run.resolve()):
                    raise UserError(
                        f"{path} is in the run {run}, which must not change; set {option}"
                    )

    def write(self) -> dict[str, Any]:
        """The page as it stays, and the other files."""
        entries = [self._entry(name) for name in self._runs]
        scene = entries[0].scene
        if self._gif and not (scene and scene.replay):
            raise UserError(
                f"--gif needs a plan and moves to show, and {entries[0].path} lacks them"
            )
        for folder in (self._figures, self._gif and self._gif.parent):
            if folder:
                _make(folder)
        self._write_page(entries, None)
        images = export_figures(entries, self._figures) if self._figures else []
        if self._gif and scene:
            from rl_robot.views.report.animation import save_gif

            save_gif(scene, self._gif)
        return {
            "out": str(self.out),
            "figures": list(map(str, images)),
            "gif": str(self._gif) if self._gif else None,
            "runs": [{"run": str(e.path), **e.facts, **e.summary} for e in entries],
        }

    def follow(self, should_stop: Callable[[], Any], say: Callable[[str], None]) -> dict[str, Any]:
        """Until every run has finished, or `should_stop`. A run may begin later."""
        shown: list[Entry] = []
        failed = False
        if awaited := [str(path) for path in self._runs.values() if not is_run(path)]:
            say(f"Waiting for a run in {', '.join(awaited)}.")
        while not should_stop():
            began = time.monotonic()
            try:
                entries = [self._entry(name) for name, path in self._runs.items() if is_run(path)]
                failed = False
            except UserError:  # Once may be a file that was caught half written.
                if failed:
                    raise
                entries, failed = shown, True
            if len(entries) == len(self._runs) and all(entry.is_over for entry in entries):
                break
            if list(map(id, entries)) != list(map(id, shown)):
                self._write_page(entries, _PERIOD)
                if not shown:
                    say(f"Open {self.out.resolve().as_uri()}; it stays current until Ctrl-C.")
                shown = entries
            until = time.monotonic() + max(_PERIOD, _REST * (time.monotonic() - began))
            while time.monotonic() < until and not should_stop():
                time.sleep(_NAP)
        self._runs = {name: path for name, path in self._runs.items() if is_run(path)} or self._runs
        return self.write()

    def _entry(self, name: str) -> Entry:
        """A folder is read again only if its files have changed."""
        path, stamps = self._runs[name], {}
        for file in path.iterdir() if path.is_dir() else ():
            with suppress(FileNotFoundError):  # It was a checkpoint on its way.
                stamps[file.name] = file.stat().st_mtime_ns, file.stat().st_size
        before, earlier = self._read.get(name, (None, None))
        if stamps != before:
            self._read[name] = stamps, read_entry(path, name, earlier)
        return self._read[name][1]

    def _write_page(self, entries: list[Entry], reload_seconds: float | None) -> None:
        text = page(entries, reload_seconds)
        _make(self.out.parent)
        try:
            with replacing(self.out) as file:
                file.write(text.encode(errors="replace"))
        except OSError as error:
            raise UserError(f"cannot write {self.out}: {error.strerror}; set --out") from None


def _named(runs: Sequence[Place]) -> dict[str, Path]:
    """Each folder once, by its own name, or by as much of its path as tells it from the others."""
    paths = {Path(os.path.abspath(path)): path for path in (Path(r).expanduser() for r in runs)}
    for depth in range(1, 1 + max((len(path.parts) for path in paths), default=0)):
        named = {os.fsencode(Path(*whole.parts[-depth:])): path for whole, path in paths.items()}
        if len(named) == len(paths):
            return {name.decode(errors="replace"): path for name, path in named.items()}
    return {}


def _require_file(option: str, path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise UserError(f"{option} must name a {suffixes[0]} file, not '{path}'")


def _make(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"cannot make the folder {folder}: {error.strerror}") from None
