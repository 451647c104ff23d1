"""The input pipeline of the image workloads: files, worker processes, and decoding on a CPU or a GPU."""
