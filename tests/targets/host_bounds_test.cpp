// What a failed load may touch in its host, to suggest a folder.
#include "catch.hpp"
#include "support/paths.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

namespace {

class CountingSource : public FolderSource {
 public:
  using FolderSource::FolderSource;

  Node node(const std::string& path) override {
    touched.push_back(path);
    return FolderSource::node(path);
  }

  Strings touched;
};

/// A process whose cuDNN is nowhere on its search path.
struct HostWorld : World {
  HostWorld() {
    remove_matching(toolkit_folder, "libcudnn");
    process = ProcessFacts{"/opt/app/app", "/opt/app/app", {}, {}};
  }

  Finding explained() {
    Machine host = machine();
    source = std::make_shared<CountingSource>(root());
    host.files = Files(linux_platform, source);
    return explain_failed_load(host, stated_target({"cudnn"}, "12"), *find_library("cudnn"));
  }

  [[nodiscard]] bool touched(const std::string& folder) const {
    return any_where(source->touched,
                     [&](const std::string& path) { return is_inside(path, folder); });
  }

  std::shared_ptr<CountingSource> source;
};

}  // namespace

TEST_CASE("a failed load enters no network or FUSE mount that its search does not name") {
  HostWorld world;
  world.put_cudnn(home_cudnn);
  world.put_cudnn("/opt/cudnn/lib");
  const std::string type = GENERATE("nfs4", "fuse.sshfs", "lustre", "autofs");
  world.write("/proc/self/mounts", text("a / ext4 rw\nb /opt/cudnn {} rw\n", type));
  CHECK_SAYS(world.explained().summary, "is installed in " + home_cudnn);
  CHECK_FALSE(world.touched("/opt/cudnn"));

  world.write("/proc/self/mounts",
              text("a / ext4 rw\nb /home {0} rw\nc /opt/cudnn {0} rw\n", type));
  CHECK(world.explained().code == "library-not-installed");
  CHECK_FALSE(world.touched("/home"));

  world.environment["LD_LIBRARY_PATH"] = "/opt/cudnn/lib/sub";
  CHECK(world.explained().code == "search-path-entry-malformed");
}

TEST_CASE("a crowded home costs a failed load a bounded number of looks") {
  HostWorld world;
  world.put_cudnn(home_cudnn);
  const auto looks_with = [&](int count) {
    for (int index = 0; index < count; ++index) world.folder(text("/home/user/a{}/lib", index));
    CHECK_SAYS(world.explained().summary, "is installed in " + home_cudnn);
    return world.source->touched.size();
  };
  const size_t with_few = looks_with(200);
  CHECK(looks_with(2000) == with_few);
}
