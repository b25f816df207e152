// Stands in for libcublas.
#include <vector>

#include "settings.hpp"

STAND_IN int cublasGetProperty(int field, int* value) {
  *value = field == 0 ? STAND_IN_MAJOR : 4;
  return 0;
}

STAND_IN int cublasCreate_v2(int** handle) {
  ENTER();
  if (stand_in_current_gpu() < 0) return 1;
  *handle = new int(stand_in_current_gpu());
  return 0;
}

STAND_IN int cublasDestroy_v2(const int* handle) {
  delete handle;
  return 0;
}

STAND_IN int cublasSgemm_v2(const int* handle, int transpose_a, int transpose_b, int m, int n,
                            int k, const float* alpha, const float* a, int lda, const float* b,
                            int ldb, const float* beta, float* c, int ldc) {
  ENTER();
  const auto bytes = [](int stride, int columns) {
    return static_cast<size_t>(stride) * static_cast<size_t>(columns) * sizeof(float);
  };
  if (*handle != stand_in_current_gpu() || transpose_a != 0 || transpose_b != 0 || lda < m ||
      ldb < k || ldc < m || !stand_in_on_gpu(a, bytes(lda, k)) ||
      !stand_in_on_gpu(b, bytes(ldb, n)) || !stand_in_on_gpu(c, bytes(ldc, n))) {
    return 7;
  }
  std::vector<float> result(bytes(ldc, n) / sizeof(float));
  float* out = result.data();
  for (int column = 0; column < n; ++column) {
    for (int row = 0; row < m; ++row) {
      float sum = 0;
      for (int inner = 0; inner < k; ++inner) sum += a[row + inner * lda] * b[inner + column * ldb];
      out[row + column * ldc] = *alpha * sum + *beta * c[row + column * ldc];
    }
  }
  stand_in_write(__func__, c, out, bytes(ldc, n));
  return 0;
}
