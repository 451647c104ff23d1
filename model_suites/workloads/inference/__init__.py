"""What the inference and kernel workloads share: timing one call, checking its result, and the kernels."""
