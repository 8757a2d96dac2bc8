"""CUDA graphs, which replay a long chain of small kernels without Python's launch overhead."""

import threading
from collections.abc import Callable

import torch

# EvoX draws from torch's global generator, which fits in other threads share. So does a capture.
GLOBAL_GENERATOR_LOCK = threading.Lock()


class GraphRecorder:
    """Records functions that draw from the CUDA `generator`. Their graphs share a memory pool."""

    def __init__(self, generator: torch.Generator) -> None:
        self._generator, self._pool = generator, torch.cuda.graph_pool_handle()
        self._stream = torch.cuda.Stream(generator.device)

    def record_function(self, function: Callable[[], None]) -> Callable[[], None]:
        """Run `function` once, and return its replay.

        It must work in place on tensors that outlive the replay, and never wait for the device.
        """
        graph, caller = torch.cuda.CUDAGraph(), torch.cuda.current_stream(self._stream.device)
        graph.register_generator_state(self._generator)
        self._stream.wait_stream(caller)
        with GLOBAL_GENERATOR_LOCK, torch.cuda.stream(self._stream):
            function()  # loads kernels and creates cuBLAS handles, which a capture cannot
            torch.cuda.empty_cache()  # the pool cannot reuse the blocks of that run
            graph.capture_begin(self._pool, capture_error_mode="thread_local")
            try:
                function()
            finally:
                graph.capture_end()
        caller.wait_stream(self._stream)
        return graph.replay
