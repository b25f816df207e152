// Stands in for libnccl. Like the real one, it reduces only when the group ends.
#include <vector>

#include "settings.hpp"

namespace {

constexpr int invalid_usage = 5;

struct Share {
  const float* from;
  float* to;
  size_t count;
};

bool in_group = false;
size_t ranks = 0;
std::vector<Share> shares;

}  // namespace

STAND_IN int ncclGetVersion(int* version) {
  *version = 22205;
  return 0;
}

STAND_IN int ncclCommInitAll(int** communicators, int count, const int* devices) {
  ENTER();
  ranks = static_cast<size_t>(count);
  for (int rank = 0; rank < count; ++rank) communicators[rank] = new int(devices[rank]);
  return 0;
}

STAND_IN int ncclCommDestroy(const int* communicator) {
  delete communicator;
  return 0;
}

STAND_IN int ncclGroupStart() {
  in_group = true;
  return 0;
}

STAND_IN int ncclAllReduce(const float* from, float* to, size_t count, int type, int operation,
                           const int* communicator, void* /*stream*/) {
  ENTER();
  const size_t bytes = count * sizeof(float);
  if (!in_group || type != 7 || operation != 0 || !stand_in_on_gpu(from, bytes, *communicator) ||
      !stand_in_on_gpu(to, bytes, *communicator)) {
    return invalid_usage;
  }
  shares.push_back({from, to, count});
  return 0;
}

STAND_IN int ncclGroupEnd() {
  ENTER();
  if (shares.size() != ranks) return invalid_usage;
  std::vector<float> sum(shares.front().count);
  for (const Share& share : shares) {
    for (size_t at = 0; at < sum.size(); ++at) sum[at] += share.from[at];
  }
  for (const Share& share : shares) {
    stand_in_write("ncclAllReduce", share.to, sum.data(), sum.size() * sizeof(float));
  }
  return 0;
}
