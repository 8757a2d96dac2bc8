"""Decorators that compile kernels once, cache them on disk and release the GIL.

By default Numba optimises each function and generates its machine code, then repeats both inside
every caller. Here a subroutine is only lowered to LLVM IR, and the kernel that links it optimises
everything once. If Numba stops calling `_optimize_final_module`, compilation is only slower.
"""

import gc
import pickle
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import Linkage
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys

_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},  # vectorises sums; NaN still means missing
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_rewrites": True,  # they only apply to array expressions, which kernels do not use
    "_nrt": False,  # kernels allocate nothing, and reference counting doubles the compile time
}
# Numba invalidates its cache only on changes to a kernel's own file, not to callees or constants.
_SOURCE_FILES = sorted(Path(__file__).parents[1].rglob("*.py"))
_SOURCE_CHECKSUM = zlib.crc32(b"".join(map(Path.read_bytes, _SOURCE_FILES)))


def compile_subroutine(function: Callable[..., Any]) -> Any:
    """Compile a function that only compiled code calls."""
    options = {**_OPTIONS, "no_cpython_wrapper": True, "pipeline_class": _SubroutineCompiler}
    return numba.njit(**options)(function)


def compile_kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls."""
    function.__qualname__ += f"_{_SOURCE_CHECKSUM:x}"  # part of the cache file's name
    options = {**_OPTIONS, "nogil": True, "pipeline_class": _KernelCompiler}
    try:
        dispatcher: Any = numba.njit(cache=True, **options)(function)
        dispatcher._cache = _KernelCache(function)
    except RuntimeError:  # Neither the package nor the user's cache directory is writable.
        dispatcher = numba.njit(**options)(function)
    dispatcher.compile = _pause_gc()(dispatcher.compile)
    return dispatcher


class _SubroutineLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = Linkage.available_externally  # emits no machine code


class _KernelLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.available_externally:
                function.linkage = Linkage.internal  # lets LLVM drop unused arguments
        super()._optimize_final_module()


class _KernelCompiler(Compiler):
    library_type: type[JITCodeLibrary] = _KernelLibrary

    def compile_extra(self, func: Any) -> Any:
        self.state.library = self.library_type(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


class _SubroutineCompiler(_KernelCompiler):
    library_type = _SubroutineLibrary


class _CheckedCacheFile(IndexDataCacheFile):
    """Treats a corrupt index or data file as a cache miss, so that the next save replaces it."""

    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except Exception:  # Unpickling arbitrary bytes can raise any exception.
            return {}

    def _dump(self, obj: Any) -> bytes:
        content = super()._dump(obj)
        return content + zlib.crc32(content).to_bytes(4)  # pickle ignores trailing bytes

    def _load_data(self, name: str) -> Any:
        # Corrupt machine code can unpickle without error, and would then crash the process.
        content = Path(self._data_path(name)).read_bytes()
        is_intact = zlib.crc32(content[:-4]).to_bytes(4) == content[-4:]
        return pickle.loads(content) if is_intact and any(content) else None


class _KernelCache(FunctionCache):
    """A disk cache whose failures cost only a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _CheckedCacheFile

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Load machine code without importing the compiler's registries, which is slow."""
        rtsys.initialize(target_context)
        target_context.refresh = lambda: None  # safe, as Numba holds its compiler lock
        try:
            return super().load_overload(sig, target_context)
        finally:
            del target_context.refresh


@contextmanager
def _pause_gc() -> Iterator[None]:
    """Disable the garbage collector, which the compiler's many allocations keep triggering."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
