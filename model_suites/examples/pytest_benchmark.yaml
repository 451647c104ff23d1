# A pytest-benchmark suite. Each of its benchmarks becomes a case, such as `micro/bench_sort.py::test_sort[100]`.
name: micro
command:
  - "{python}"
  - -m
  - pytest
  - "{suite_dir}/bench_sort.py"
  - "--config-file={suite_dir}/bench.ini"
  - "--benchmark-json={scratch}/results.json"
results: "{scratch}/results.json"
needs:
  - module: pytest_benchmark
timeout_s: 600
