"""Read the traces of torch's profiler."""
