// Loops that call curandGetVersion, which is three instructions, each in one way.
#pragma once

inline constexpr int calls_per_turn = 8;

void linked_loop(long turns);
void pointer_loop(long turns);
void call_once_loop(long turns);
void typed_loop(long turns);
void drop_in_loop(long turns);

/// Aligned and unrolled, so that where a loop happens to lie does not decide its time.
template <class Call>
[[gnu::noinline, gnu::aligned(64)]] void repeat(long turns, Call call) {
  int version = 0;
  for (long turn = 0; turn < turns; ++turn) {
#pragma GCC unroll 8
    for (int each = 0; each < calls_per_turn; ++each) call(&version);
  }
}
