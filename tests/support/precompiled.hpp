// Compiled once for all test programs. Nearly every test includes these headers of the project
// anyway.
#pragma once

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "catch.hpp"
#include "world.hpp"
