"""Structs of arrays and scalars that are passed to kernels by pointer.

Numba would pass a named tuple by value: over a hundred arguments at each call between kernels, and
a dozen arrays to unpack at each call from Python. That is slow to compile and slow to run.
"""

import struct
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import extending, types
from numba.core.typing.templates import AttributeTemplate

from ....core.immutable import set_fields


@dataclass(frozen=True)
class KernelStruct:
    """Base of dataclasses whose fields kernels can read. Arrays must be C-contiguous."""

    def __post_init__(self) -> None:
        values = list(map(np.asarray, self.get_values()))
        formats = tuple((value.dtype, value.ndim) for value in values)
        names = tuple(field.name for field in fields(self))
        numba_type = _get_struct_type(type(self).__name__, names, formats)
        set_fields(self, _numba_type_=numba_type, _packed=b"".join(map(_pack_field, values)))

    def get_values(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(self.get_values())  # a copy must repack its own pointers


def _pack_field(array: np.ndarray) -> bytes:
    """Return the native representation of a scalar or of an array descriptor."""
    if not array.ndim:
        return array.tobytes().ljust(8, b"\0")
    if not array.flags.c_contiguous:
        raise ValueError(f"KernelStruct arrays must be C-contiguous; got strides {array.strides}.")
    # Numba's array struct. Its meminfo and parent are null, as the KernelStruct owns the data.
    words = 0, 0, array.size, array.itemsize, array.ctypes.data, *array.shape, *array.strides
    return struct.pack(f"{len(words)}P", *words)


class _StructType(types.Type):
    def __init__(self, name: str, layout: dict[str, tuple[types.Type, int]]) -> None:
        self.layout = layout  # each field's type, and its offset in bytes
        super().__init__(name)

    @property
    def key(self) -> object:
        return self.name, *self.layout.items()


@cache
def _get_struct_type(
    class_name: str, names: tuple[str, ...], formats: tuple[tuple[np.dtype, int], ...]
) -> _StructType:
    layout, offset = {}, 0
    for name, (dtype, ndim) in zip(names, formats, strict=True):
        example = np.zeros((1,) * ndim, dtype)
        layout[name] = numba.typeof(example[()]), offset
        offset += len(_pack_field(example))
    return _StructType(class_name, layout)


extending.register_model(_StructType)(extending.models.OpaqueModel)


@extending.unbox(_StructType)
def _unbox_struct(owner: _StructType, instance: Any, unboxing: Any) -> Any:
    packed = unboxing.pyapi.object_getattr_string(instance, "_packed")
    address = unboxing.pyapi.bytes_as_string(packed)
    unboxing.pyapi.decref(packed)  # the instance holds another reference
    return extending.NativeValue(address)


@extending.infer_getattr
class _FieldTypeResolver(AttributeTemplate):
    key = _StructType

    def generic_resolve(self, owner: _StructType, name: str) -> Any:  # type: ignore[override]
        return owner.layout[name][0]


@extending.lower_getattr_generic(_StructType)
def _load_field(context: Any, builder: Any, owner: _StructType, address: Any, name: str) -> Any:
    numba_type, offset = owner.layout[name]
    pointer = builder.gep(address, [context.get_constant(types.intp, offset)])
    data = builder.load(builder.bitcast(pointer, context.get_data_type(numba_type).as_pointer()))
    data.set_metadata("invariant.load", builder.module.add_metadata([]))  # allows loop hoisting
    return context.data_model_manager[numba_type].from_data(builder, data)
