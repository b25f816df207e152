#include "snapshot/record.hpp"

#include <filesystem>

#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

// Every World also checks the names that its rules ask for, which covers those in tables.
TEST_CASE("a snapshot keeps each variable that a source asks a machine for by name") {
  size_t names = 0;
  for (const char* folder : {"machine", "search", "targets", "diagnostics"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(
             text("{}/src/{}", CULOAD_SOURCE_FOLDER, folder))) {
      const Strings pieces = split(file.is_regular_file() ? read_file(file.path()) : "", "\"");
      for (size_t at = 1; at < pieces.size(); ++at) {
        if (!fits_any(pieces[at - 1], "*variables.get( *variables.all.contains(")) continue;
        INFO(file.path() << " reads " << pieces[at] << "; see kept_variables in record.cpp");
        CHECK(is_kept_variable(pieces[at]));
        ++names;
      }
    }
  }
  CHECK(names > 10);
  CHECK_FALSE(is_kept_variable("HF_TOKEN"));
}

TEST_CASE("a snapshot keeps a file that was asked for, and none that was only passed") {
  World world;
  world.write("/opt/kit-1/marker", "");
  world.link("/opt/kit", "kit-1");
  world.write("/home/user/diary.txt", "");
  world.write("/srv/secret.key", "");
  world.environment["CUSTOMER_KEY_PATH"] = "/srv/secret.key";
  const Machine machine = world.machine();
  REQUIRE(machine.files.is_file("/opt/kit/marker"));
  const Snapshot snapshot = record({machine, {}}, {});
  CHECK(snapshot.machine.files.is_file("/opt/kit/marker"));
  CHECK(machine.files.has_looked_at("/srv/secret.key"));
  for (const char* name : {"diary", "secret"}) CHECK_OMITS(write_snapshot(snapshot, {}), name);
}

TEST_CASE("a snapshot keeps each variable that the check of a build asks for") {
  World world;
  world.put_paddle();
  world.copy("/usr/local/cuda/bin/nvcc", world.at("/opt/app/app"));
  world.environment["PATH"] = "/usr/local/cuda/bin";
  std::set<std::string> asked;
  Machine machine = world.machine();
  machine.variables.asked = &asked;
  Request request;
  request.builds = true;
  CHECK_FALSE(impl::check(machine, request).report.tools.empty());
  CHECK(asked.contains("CUDAHOSTCXX"));
  CHECK(dropped_variables(machine, asked) == Strings{});
}
