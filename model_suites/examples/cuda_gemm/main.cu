// Time one kernel and check it against cuBLAS: gemm cublas|naive|wmma|mma SIZE
#include <cublas_v2.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "kernels.cuh"

constexpr int ROUNDS = 18;  // the suite skips the first three
cublasHandle_t blas;

void check(int status, const char* what) {
  if (status == 0) return;
  std::fprintf(stderr, "error: %s failed with status %d\n", what, status);
  std::exit(1);
}

template <class T>
T* allocate(size_t count) {
  T* memory;
  check(cudaMalloc(&memory, count * sizeof(T)), "cudaMalloc");
  return memory;
}

// Keeps the GPU busy while a round is queued, so that the host's time between launches is not measured.
__global__ void hold(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {}
}

void multiply(const std::string& kernel, const half* a, const half* b, float* c, int n) {
  const float one = 1, zero = 0;
  if (kernel == "naive") naive<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, b, c, n);
  else if (kernel == "wmma") with_wmma<<<dim3(n / 64, n / 64), 128>>>(a, b, c, n);
  else if (kernel == "mma") with_mma<<<dim3(n / 64, n / 64), 128>>>(a, b, c, n);
  else  // cuBLAS stores by columns, so it is asked for the transpose
    check(cublasGemmEx(blas, CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &one, b, CUDA_R_16F, n, a, CUDA_R_16F, n, &zero,
                       c, CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT), "cublasGemmEx");
  check(cudaGetLastError(), "the launch");
}

std::vector<float> product(const std::string& kernel, const half* inputs, float* c, int n) {
  std::vector<float> result(size_t(n) * n);
  check(cudaMemset(c, 0xff, result.size() * sizeof(float)), "cudaMemset");  // what is not written stays NaN
  multiply(kernel, inputs, inputs + result.size(), c, n);
  check(cudaMemcpy(result.data(), c, result.size() * sizeof(float), cudaMemcpyDeviceToHost), "the kernel");
  return result;
}

int main(int argc, char** argv) {
  const std::string kernel = argc == 3 ? argv[1] : "";
  const int n = argc == 3 ? std::atoi(argv[2]) : 0;
  if (n <= 0 || n % 64 || (kernel != "cublas" && kernel != "naive" && kernel != "wmma" && kernel != "mma")) {
    std::fprintf(stderr, "error: usage is gemm cublas|naive|wmma|mma SIZE, with a multiple of 64\n");
    return 2;
  }
  check(cublasCreate(&blas), "cublasCreate");
  int cache;
  check(cudaDeviceGetAttribute(&cache, cudaDevAttrL2CacheSize, 0), "cudaDeviceGetAttribute");

  // New values in every run, in enough copies that each has left the cache before it is used again.
  const size_t size = size_t(n) * n, copies = 2 + 2 * size_t(cache) / (2 * size * sizeof(half));
  std::mt19937 random(std::random_device{}());
  std::normal_distribution<float> normal(0, std::pow(float(n), -0.25f));  // products are then near 1
  std::vector<half> values(2 * size);
  for (auto& value : values) value = __float2half(normal(random));
  half* inputs = allocate<half>(copies * 2 * size);
  float* c = allocate<float>(size);
  for (size_t i = 0; i < copies; ++i)
    check(cudaMemcpy(inputs + i * 2 * size, values.data(), 2 * size * sizeof(half), cudaMemcpyHostToDevice), "cudaMemcpy");

  cudaEvent_t start, end;
  check(cudaEventCreate(&start) | cudaEventCreate(&end), "cudaEventCreate");
  for (int round = 0; round < ROUNDS; ++round) {
    hold<<<1, 1>>>(100000 * copies);
    cudaEventRecord(start);
    for (size_t i = 0; i < copies; ++i) multiply(kernel, inputs + i * 2 * size, inputs + (i * 2 + 1) * size, c, n);
    cudaEventRecord(end);
    check(cudaEventSynchronize(end), "the kernel");
    float ms;
    cudaEventElapsedTime(&ms, start, end);
    std::printf("latency %.6f ms, %.4f TFLOP/s\n", ms / copies, 2e-9 * size * n * copies / ms);
  }

  const auto found = product(kernel, inputs, c, n), expected = product("cublas", inputs, c, n);
  double largest = 0, dot = 0, own = 0, other = 0;
  for (size_t i = 0; i < size; ++i) {
    largest = std::fmax(largest, std::fabs(found[i] - expected[i]));
    dot += double(found[i]) * expected[i];
    own += double(found[i]) * found[i];
    other += double(expected[i]) * expected[i];
  }
  std::printf("max_abs_diff %g\ncosine %.9f\n", std::isnan(dot) ? dot : largest, dot / std::sqrt(own * other));
}
