// Runs the registered benchmarks in shuffled rounds, and prints rows of the table.
#pragma once

#include <map>
#include <string>

/// The least seconds per iteration of each benchmark: whatever else the machine does only adds.
std::map<std::string, double> fastest_of(int rounds);

/// A figure beside its limit, and what it was worked out from. A limit of 0 is none.
void print_row(const std::string& what, double figure, const char* unit, double limit = 0,
               const std::string& from = "");

/// A row for the ratio of two times.
void print_ratio(const std::string& what, double seconds, double other_seconds, double limit = 0);
