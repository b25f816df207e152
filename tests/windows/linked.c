// Linked to cudart in the ordinary way.
#include <stdio.h>

__declspec(dllimport) int cudaRuntimeGetVersion(int* version);

int main(void) {
  int version = 0;
  cudaRuntimeGetVersion(&version);
  printf("linked to %d\n", version / 1000);
  return 0;
}
