"""Errors that are shown as a message, with no traceback."""

import difflib
import errno
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

# The dynamic loader and `threading` report a failed allocation only in the text of an exception.
_ALLOCATION_FAILURES = (
    "failed to map segment from shared object",
    "cannot map zero-fill pages",
    os.strerror(errno.ENOMEM),
    "can't start new thread",
    "std::bad_alloc",
)


class UserError(ValueError):
    """A mistake in a file, option or message. The text names the cause."""


class MalformedMessage(UserError):
    """A message that a node must drop, and can go on without."""


class Diverged(UserError):
    """A linear agent's values have outgrown all that the rewards could explain."""


class RobotError(RuntimeError):
    """The robot cannot go on. The text says why, and what it needs."""


@contextmanager
def blaming(label: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{label}: {error}") from None


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` may be a misspelling of."""
    return next(iter(difflib.get_close_matches(word, list(known), n=1, cutoff=0.7)), None)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A name that ends in the word, as max_speed in speed, beats one that is spelled like it."""
    known = list(known)
    longer = (name for name in known if name.endswith(f"_{word}"))
    match = next(longer, None) or nearest(word, known)
    return f"; did you mean '{match}'?" if match else ""


def _explained(error: OSError) -> str:
    """With the file as the user knows it, and the line if it arose in the user's own code."""
    text = str(error)
    if error.filename:
        file = str(error.filename).removesuffix(".partial").removesuffix("/.lock")
        text = f"cannot use {file}: {error.strerror}"
    installed = "<", os.path.dirname(__file__), *sysconfig.get_paths().values()
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(installed)]
    return text + "".join(f" ({frame.filename}, line {frame.lineno})" for frame in theirs[-1:])


@contextmanager
def unwrap_memory_errors() -> Iterator[None]:
    """Raise MemoryError for any exception that a failed allocation caused.

    Libraries wrap such a failure in an ImportError, an OSError or a RuntimeError of their own.
    """
    try:
        yield
    except Exception as error:
        chain: list[BaseException] = [error]
        while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
            chain.append(cause)
        for link in reversed(chain):
            if isinstance(link, MemoryError):
                raise MemoryError(str(link)) from None
            for line in str(link).splitlines():
                if any(failure in line for failure in _ALLOCATION_FAILURES):
                    raise MemoryError(line.strip()) from None
        raise


def exit_status(program: str, main: Callable[[], int]) -> int:
    """Run `main`, turning what a user can mend into a line on standard error."""
    try:
        with unwrap_memory_errors():
            return main()
    except MemoryError as error:
        traceback.clear_frames(error.__traceback__)  # Free their locals, so that print can run.
        detail = f" ({error})" if str(error) else ""
        advice = "allow more memory, or use a smaller world, a larger cell_size or fewer workers"
        print(f"{program}: error: out of memory{detail}; {advice}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # The reader, such as `head`, has all that it wanted.
        return 141
    except OSError as error:
        print(f"{program}: error: {_explained(error)}", file=sys.stderr)
        return 2 if isinstance(error, PermissionError) else 1
    except (UserError, RobotError) as error:
        print(f"{program}: error: {error}", file=sys.stderr)
        return 2 if isinstance(error, UserError) else 1
    except ModuleNotFoundError as error:
        advice = "activate the environment into which rl_robot's requirements were installed"
        print(f"{program}: error: {sys.executable} lacks {error.name}; {advice}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
