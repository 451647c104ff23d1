// C = A·Bᵀ for n×n matrices, all stored by rows: FP16 in, FP32 out. n is a multiple of 64.
#pragma once
#include <cuda_fp16.h>
#include <mma.h>

// A thread for each element.
__global__ void naive(const half* a, const half* b, float* c, int n) {
  const size_t row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += __half2float(a[row * n + k]) * __half2float(b[column * n + k]);
  c[row * n + column] = sum;
}

// In the other two, a block of 2×2 warps takes 64×64 elements, and each warp 32×32.
__device__ inline size_t warp_row() { return blockIdx.y * 64 + threadIdx.x / 64 * 32; }
__device__ inline size_t warp_column() { return blockIdx.x * 64 + threadIdx.x / 32 % 2 * 32; }

// Tensor cores through the WMMA API, which hides how a tile is spread over the lanes.
__global__ void with_wmma(const half* a, const half* b, float* c, int n) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> left[2];
  fragment<matrix_b, 16, 16, 16, half, col_major> right[2];
  fragment<accumulator, 16, 16, 16, float> sum[4];
  for (auto& tile : sum) fill_fragment(tile, 0.f);
  for (int k = 0; k < n; k += 16) {
    for (int i = 0; i < 2; ++i) {
      load_matrix_sync(left[i], a + (warp_row() + 16 * i) * n + k, n);
      load_matrix_sync(right[i], b + (warp_column() + 16 * i) * n + k, n);
    }
    for (int t = 0; t < 4; ++t) mma_sync(sum[t], left[t / 2], right[t % 2], sum[t]);
  }
  for (int t = 0; t < 4; ++t) {
    float* corner = c + (warp_row() + t / 2 * 16) * n + warp_column() + t % 2 * 16;
    store_matrix_sync(corner, sum[t], n, mem_row_major);
  }
}

__device__ inline uint4 eight_halves(const half* at) { return *reinterpret_cast<const uint4*>(at); }

__device__ inline void mma(float (&sum)[4], uint2 upper, uint2 lower, uint2 right) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(right.x), "r"(right.y));
}

// The same with the mma.m16n8k16 instruction, whose layout is documented: four lanes share a row, and also
// hold the row 8 further down. A sum does not care in which order it takes k, so each lane can load 16
// bytes at once, which feed two instructions.
__global__ void with_mma(const half* a, const half* b, float* c, int n) {
  const int line = threadIdx.x % 32 / 4, pair = threadIdx.x % 4 * 2;
  float sum[2][4][4] = {};
  for (int k = 4 * pair; k < n; k += 32) {
    uint4 left[4], right[4];
    for (int i = 0; i < 4; ++i) {
      left[i] = eight_halves(a + (warp_row() + 8 * i + line) * n + k);
      right[i] = eight_halves(b + (warp_column() + 8 * i + line) * n + k);
    }
    for (int i = 0; i < 2; ++i)
      for (int j = 0; j < 4; ++j) {
        const uint4 upper = left[2 * i], lower = left[2 * i + 1];
        mma(sum[i][j], {upper.x, upper.y}, {lower.x, lower.y}, {right[j].x, right[j].y});
        mma(sum[i][j], {upper.z, upper.w}, {lower.z, lower.w}, {right[j].z, right[j].w});
      }
  }
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 4; ++j)
      for (int r = 0; r < 4; ++r)
        c[(warp_row() + 16 * i + line + r / 2 * 8) * n + warp_column() + 8 * j + pair + r % 2] = sum[i][j][r];
}
