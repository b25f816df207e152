#include <cuload/cudnn.hpp>

size_t core_version() { return cuload::cudnnGetVersion(); }
