// The rows for a call after the first.
#include <benchmark/benchmark.h>

#include "loops.hpp"
#include "rounds.hpp"

int main() {
  constexpr long turns = 50'000;
  for (const auto& [name, loop] : {std::pair{"linked", &linked_loop},
                                   {"pointer", &pointer_loop},
                                   {"call_once", &call_once_loop},
                                   {"typed", &typed_loop},
                                   {"drop-in", &drop_in_loop}}) {
    loop(1);
    benchmark::RegisterBenchmark(name, [run = loop](benchmark::State& state) {
      while (state.KeepRunningBatch(turns * calls_per_turn)) run(turns);
    })->Iterations(turns * calls_per_turn);
  }
  auto time = fastest_of(500);
  print_ratio("typed call / linked call", time["typed"], time["linked"], 0.85);
  print_ratio("typed call / function pointer", time["typed"], time["pointer"], 1.1);
  print_ratio("drop-in call / linked call", time["drop-in"], time["linked"], 1.05);
  print_ratio("call_once and a static / linked call", time["call_once"], time["linked"]);
}
