"""Kernel compilation, and passing structs to kernels."""

import copy
import gc
import os
from dataclasses import dataclass

import numba
import numpy as np
import pytest

from fuzzywidgets.learn.genetic.numba_compat.compiler import compile_kernel
from fuzzywidgets.learn.genetic.numba_compat.structs import KernelStruct


@dataclass(frozen=True)
class ExampleStruct(KernelStruct):
    flag: bool
    cube: np.ndarray
    scale: float


def test_compile_kernel_works_without_cache_directory():
    # A function without a source file has no cache directory, as on a read-only system.
    add = compile_kernel(eval("lambda a, b: a + b"))
    assert add(1, 2) == 3
    assert gc.isenabled()


@pytest.fixture
def compile_increment(tmp_path, monkeypatch):
    """A function that compiles one kernel as a new process would, with its cache in `tmp_path`."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def compile_increment():
        def increment(x):
            return x + 1

        return compile_kernel(increment)

    return compile_increment


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("corruption", ["empty", "truncated", "overwritten"])
def test_corrupt_cache_is_replaced(compile_increment, tmp_path, suffix, corruption):
    compile_increment()(1)
    [path] = tmp_path.rglob(f"*.{suffix}")
    content = path.read_bytes()
    overwritten = content[:200] + b"\xff" * 64 + content[264:]
    path.write_bytes({"empty": b"", "truncated": content[:-40]}.get(corruption, overwritten))
    for expected_hits in (0, 1):
        increment = compile_increment()
        assert increment(1) == 2
        assert increment.stats.cache_hits.total() == expected_hits


def test_failed_cache_write_keeps_compiled_kernel(compile_increment, tmp_path, monkeypatch):
    def raise_disk_full(source, destination):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", raise_disk_full)
    assert compile_increment()(1) == 2
    assert not list(tmp_path.rglob("*.nb?"))


def test_kernel_reads_struct_arrays_without_copying():
    read_fields = compile_kernel(
        eval("lambda p: (p.flag, p.cube.shape, p.cube[1][2, 0] * p.scale)")
    )
    original = ExampleStruct(True, np.arange(24, dtype=np.float32).reshape(2, 3, 4), 0.5)
    duplicate = copy.deepcopy(original)
    original.cube[1, 2, 0] = 6
    assert read_fields(original) == (True, (2, 3, 4), 3)
    assert read_fields(duplicate) == (True, (2, 3, 4), 10)


def test_struct_rejects_non_contiguous_array():
    with pytest.raises(ValueError, match="C-contiguous"):
        ExampleStruct(True, np.zeros((2, 3, 4)).T, 0.5)
