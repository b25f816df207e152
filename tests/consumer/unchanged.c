/* Knows nothing of cuload. */
#include <curand.h>
#include <stdio.h>

int main(void) {
  int version = 0;
  const curandStatus_t status = curandGetVersion(&version);
  printf("%d %d\n", (int)status, version == CURAND_VERSION);
  return 0;
}
