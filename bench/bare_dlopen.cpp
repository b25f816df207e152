// Opens the files that it is given, and does nothing else.
#include <dlfcn.h>

int main(int count, char** files) {
  for (int index = 1; index < count; ++index) {
    if (dlopen(files[index], RTLD_NOW | RTLD_LOCAL) == nullptr) return 1;
  }
}
