#include "probe/kernel.hpp"

#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuload::impl {
namespace {

struct PtxTarget {
  Version least_capability;
  std::string_view header;
};

// Old enough for every driver that runs the GPU, and new enough that none has dropped it.
constexpr PtxTarget targets[] = {
    {{7, 5}, ".version 6.3\n.target sm_75"},
    {{5, 0}, ".version 6.0\n.target sm_50"},
    {{0, 0}, ".version 6.0\n.target sm_30"},
};

constexpr std::string_view body = R"({
  .reg .pred %past;
  .reg .u32 %index, %block, %width, %count;
  .reg .u64 %from, %to, %offset;
  .reg .f32 %value, %position;

  mov.u32 %index, %tid.x;
  mov.u32 %block, %ctaid.x;
  mov.u32 %width, %ntid.x;
  mad.lo.u32 %index, %block, %width, %index;
  ld.param.u32 %count, [count];
  setp.ge.u32 %past, %index, %count;
  @%past bra done;

  mul.wide.u32 %offset, %index, 4;
  ld.param.u64 %from, [input];
  ld.param.u64 %to, [output];
  cvta.to.global.u64 %from, %from;
  cvta.to.global.u64 %to, %to;
  add.u64 %from, %from, %offset;
  add.u64 %to, %to, %offset;
  ld.global.f32 %value, [%from];
  cvt.rn.f32.u32 %position, %index;
  fma.rn.f32 %value, %value, 0f40400000, %position;
  st.global.f32 [%to], %value;
done:
  ret;
}
)";

}  // namespace

std::string kernel_ptx(Version capability) {
  const PtxTarget& target = *first_where(
      targets, [&](const PtxTarget& each) { return capability >= each.least_capability; });
  return text(
      "{}\n.address_size 64\n\n.visible .entry {}(.param .u64 input, .param .u64 output, .param "
      ".u32 count)\n{}",
      target.header, kernel_name, body);
}

}  // namespace cuload::impl
