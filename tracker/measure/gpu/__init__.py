"""Ask NVML about the GPUs: which there are, their memory, and what else runs on them."""
