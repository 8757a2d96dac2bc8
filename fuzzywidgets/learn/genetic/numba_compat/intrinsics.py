"""LLVM instructions and function attributes, exposed to kernels as functions."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _create_attribute_marker(name: str) -> Any:
    """Create an intrinsic that adds the LLVM attribute `name` to its calling function."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.function.attributes.add(name)
        return context.get_dummy_value()

    return intrinsic(lambda context: (types.void(), generate_code))


def _create_extremum(comparison: str, instruction: str) -> Any:
    """Create an intrinsic that returns the maximum or minimum of two non-NaN numbers."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value_type = arguments[0].type
        if isinstance(value_type, ir.IntType):
            return builder.select(builder.icmp_signed(comparison, *arguments), *arguments)
        function_type = ir.FunctionType(value_type, [value_type, value_type])
        function = builder.module.declare_intrinsic(instruction, [value_type], function_type)
        return builder.call(function, arguments, fastmath=("nnan", "nsz"))

    def infer_signature(context: Any, a: Any, b: Any) -> Any:
        value_type = types.unliteral(context.unify_types(a, b))
        return value_type(value_type, value_type), generate_code

    return intrinsic(infer_signature)


# Compilation dominates a first fit. These stop LLVM from inlining the row loops into every
# caller, and from unrolling and vectorising loops over a few slots or rules.
mark_noinline = _create_attribute_marker("noinline")
mark_optsize = _create_attribute_marker("optsize")

# max() and min() would be compiled for each type. In a row loop that updates an array's
# running maximum, they or an `if` also become a masked store, which is very slow on AMD.
maximum = _create_extremum(">", "llvm.maxnum")
minimum = _create_extremum("<", "llvm.minnum")
