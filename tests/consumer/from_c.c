#include <cuload/cuload.h>
#include <stdio.h>

int main(void) {
  cuload_result* result = cuload_try_load("cudart", NULL);
  const cuload_status status = cuload_result_status(result);
  puts(status == CULOAD_OK ? cuload_result_path(result) : cuload_result_message(result));
  cuload_result_free(result);
  return (int)status;
}
