# Copy this folder, make it a git repository, commit, and run `tracker nightly` in it.
repo: .
build: [nvcc, -O3, -std=c++17, -arch=native, main.cu, -lcublas, -o, gemm]
suites: [suite.yaml]
