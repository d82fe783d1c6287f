"""How Numba compiles this package. With NUMBA_DISABLE_JIT=1 it all runs as plain Python."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.extending import overload, overload_method, register_jitable

# Counting references to arrays costs more than a Q-learning step, so code that allocates
# nothing goes without. Float division by zero follows IEEE, as in numpy.
_LEAN: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def _source_digest() -> str:
    package = Path(__file__).parent
    digest = hashlib.sha256()
    for source in sorted([*package.glob("learning/**/*.py"), *package.glob("worlds/**/*.py")]):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


_SOURCE_DIGEST = _source_digest()


class _SharedCache(FunctionCache):  # type: ignore[misc]
    """Numba numbers its files with no lock, so two processes could swap their code."""

    def save_overload(self, signature: Any, code: Any) -> None:
        from filelock import FileLock  # Only a first run needs it.

        with FileLock(Path(self.cache_path, "numba.lock")):
            super().save_overload(signature, code)


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls, and cache it on disk. It may not allocate arrays."""
    # Numba checks only the function's own file for changes. With the digest in the cache's
    # name, a student's edit to an update rule also rebuilds the loop that calls it.
    function.__qualname__ += f"_{_SOURCE_DIGEST}"
    # Without the interpreter lock, a thread that draws cannot hold up a node's heartbeat.
    dispatcher = numba.njit(nogil=True, **_LEAN)(function)
    dispatcher._cache = _SharedCache(function)  # As cache=True would set Numba's own.
    return cast(Function, dispatcher)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Let compiled code call a function, which stays plain Python for other callers."""
    return cast(Function, register_jitable(forceinline=True, **_LEAN)(function))


def called[Function: Callable[..., Any]](function: Function) -> Function:
    """As `inlined`, for a long function with many callers, which would compile slowly inline."""
    return cast(Function, register_jitable(**_LEAN)(function))


def uncompiled_only[Function: Callable[..., Any]](function: Function) -> Function:
    """Let compiled code call a function, at no cost, and have nothing happen."""

    def nothing(*_: Any) -> None:
        return None

    overload(function, strict=False, jit_options={"forceinline": True, **_LEAN})(lambda *_: nothing)
    return function


def compiled_method[Function: Callable[..., Any]](declaration: Function) -> Function:
    """Let compiled code call a Protocol's method on any NamedTuple that implements it."""
    target = numba.types.BaseNamedTuple, declaration.__name__
    return _by_class(declaration, functools.partial(overload_method, *target))


def method_call[Function: Callable[..., Any]](function: Function) -> Function:
    """In compiled code, stand for the method of this name on the first argument, a NamedTuple.

    Numba keeps one signature for a method's name, so a second Protocol cannot declare it again.
    """
    return _by_class(function, functools.partial(overload, function))


def _by_class[Function: Callable[..., Any]](
    declaration: Function, register: Callable[..., Any]
) -> Function:
    name, options = declaration.__name__, {"forceinline": True, **_LEAN}

    @register(strict=False, jit_options=options)
    @functools.wraps(declaration)
    def implementation(self: Any, *arguments: Any) -> Any:
        return getattr(self.instance_class, name, None)

    return declaration
