#include <deque>

#include "probe/compute.hpp"
#include "probe/gpu_memory.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

constexpr size_t exchanged_values = size_t{1} << 16;

std::vector<ObservedDevice*> devices_that_passed(Observations& observed) {
  std::vector<ObservedDevice*> devices;
  for (ObservedDevice& device : observed.devices) {
    const bool failed = any_where(
        observed.failures, [&](const StepFailure& each) { return each.device == device.index; });
    if (!failed && !device.verified.empty()) devices.push_back(&device);
  }
  return devices;
}

/// Directly where the GPUs allow it, since that is the path which IOMMU and ACS settings break.
void copy(Caller& call, const GpuContext& from, const GpuContext& to, unsigned seed) {
  const std::vector<float> values = test_values(exchanged_values, seed);
  from.make_current();
  int direct = 0;
  call(nv::cuDeviceCanAccessPeer, &direct, from.device(), to.device());
  // Where it is refused, as past the limit on peers, the copy goes through the host.
  if (direct != 0) call.attempt(nv::cuCtxEnablePeerAccess, to.handle(), 0);
  const Buffer source(call, values);
  call(nv::cuCtxSynchronize);
  to.make_current();
  const Buffer destination(call, unwritten(values.size()));
  call(nv::cuMemcpyPeer, destination.address(), to.handle(), source.address(), from.handle(),
       source.bytes());
  expect_equal(call, "cuda", "cuMemcpyPeer", destination.read(), values);
}

void reduce(Caller& call, const std::vector<ObservedDevice*>& devices) {
  std::deque<GpuContext> contexts;
  std::deque<Buffer> buffers;
  std::vector<int> indices;
  std::vector<float> expected(exchanged_values);
  for (const ObservedDevice* device : devices) {
    const std::vector<float> values =
        test_values(exchanged_values, 100 + static_cast<unsigned>(device->index));
    for (size_t at = 0; at < values.size(); ++at) expected[at] += values[at];
    contexts.emplace_back(call, device->index);
    buffers.emplace_back(call, values);
    indices.push_back(device->index);
  }
  std::vector<nv::Handle> ranks(devices.size());
  call(nv::ncclCommInitAll, ranks.data(), static_cast<int>(ranks.size()), indices.data());
  // One thread drives every GPU, so the calls must be one group or the first would wait for the
  // rest.
  call(nv::ncclGroupStart);
  for (size_t rank = 0; rank < ranks.size(); ++rank) {
    contexts[rank].make_current();
    call(nv::ncclAllReduce, buffers[rank].pointer(), buffers[rank].pointer(), exchanged_values,
         nv::float_elements, nv::sum, ranks[rank], nullptr);
  }
  call(nv::ncclGroupEnd);
  for (size_t rank = 0; rank < ranks.size(); ++rank) {
    contexts[rank].make_current();
    expect_equal(call, "nccl", "ncclAllReduce", buffers[rank].read(), expected);
  }
  for (nv::Handle rank : ranks) call.release(nv::ncclCommDestroy, rank);
}

}  // namespace

void copy_between_gpus(Caller& call) {
  const std::vector<ObservedDevice*> devices = devices_that_passed(call.observed);
  if (devices.size() < 2) return;
  // Held throughout, since making a context again takes far longer than the copy.
  std::deque<GpuContext> contexts;
  for (const ObservedDevice* device : devices) {
    if (!call.step(peer_step, device->index, [&] { contexts.emplace_back(call, device->index); })) {
      return;
    }
  }
  for (size_t to = 0; to < devices.size(); ++to) {
    const size_t from = (to + devices.size() - 1) % devices.size();
    if (call.step(peer_step, devices[to]->index, [&] {
          copy(call, contexts[from], contexts[to], 10 + static_cast<unsigned>(to));
        })) {
      devices[to]->verified.emplace_back(peer_step);
    }
  }
}

void all_reduce(Caller& call) {
  const std::vector<ObservedDevice*> devices = devices_that_passed(call.observed);
  if (devices.size() < 2 || !call.step(nccl_step, -1, [&] { reduce(call, devices); })) return;
  for (ObservedDevice* device : devices) device->verified.emplace_back(nccl_step);
}

}  // namespace cuload::impl
