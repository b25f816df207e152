#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "catch.hpp"
#include "scratch.hpp"
#include "system/files.hpp"

using namespace cuload::testing;

namespace {

/// Puts a file in the place of one of the standard streams while it lives.
class Redirect {
 public:
  Redirect(int stream, const std::string& path, int flags) : stream_(stream), saved_(dup(stream)) {
    const int file = open(path.c_str(), flags);
    dup2(file, stream);
    close(file);
  }
  ~Redirect() {
    dup2(saved_, stream_);
    close(saved_);
  }

 private:
  int stream_;
  int saved_;
};

}  // namespace

TEST_CASE("a written file replaces the old one, and keeps its mode") {
  const Scratch scratch;
  write_atomically(scratch.at("out"), "the first");
  CHECK(read_node(scratch.at("out")).mode == 0644);
  scratch.set_mode("out", 0600);
  write_atomically(scratch.at("out"), "second");
  CHECK(scratch.read("out") == "second");
  CHECK(read_node(scratch.at("out")).mode == 0600);
  CHECK(read_folder(scratch.root()) == Strings{"out"});
}

TEST_CASE("writing follows a link, even to a file that is not there yet") {
  const Scratch scratch;
  scratch.folder("real");
  scratch.link("link", "real/out");
  write_atomically(scratch.at("link"), "text");
  CHECK(scratch.read("real/out") == "text");
  CHECK(read_node(scratch.at("link")).kind == NodeKind::link);
}

TEST_CASE("a write that runs out of room leaves the old file whole") {
  const Scratch scratch;
  scratch.write("out", "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{100, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string error =
      system_error_of([&] { write_atomically(scratch.at("out"), std::string(1000, 'x')); });
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  CHECK_SAYS(error, "cannot write " + scratch.at("out"));
  CHECK(scratch.read("out") == "old");
  CHECK(read_folder(scratch.root()) == Strings{"out"});
}

TEST_CASE("what cannot be written is named") {
  const Scratch scratch;
  scratch.folder("folder");
  scratch.link("loop", "loop");
  scratch.write("locked", "old");
  scratch.set_mode("locked", 0444);
  scratch.set_mode("", 0777);
  const AsOrdinaryUser user;
  const std::string path = scratch.at(GENERATE("folder", "loop", "locked", "absent/out"));
  CHECK_SAYS(system_error_of([&] { write_atomically(path, "new"); }),
             "cannot write " + path + ": ");
  CHECK_SAYS(system_error_of([&] { append_to_file(path, "new"); }), "cannot write " + path + ": ");
}

TEST_CASE("a pipe is written and read in place") {
  const Scratch scratch;
  scratch.pipe("pipe");
  const std::string sent(200'000, 'x');
  const std::jthread writer([&] { write_atomically(scratch.at("pipe"), sent); });
  CHECK(read_input(scratch.at("pipe"), sent.size()) == sent);
  CHECK(read_node(scratch.at("pipe")).kind == NodeKind::other);
}

TEST_CASE("writing to /dev/stdout keeps what a redirected stream already holds") {
  const Scratch scratch;
  scratch.write("log", "before ");
  std::fflush(stdout);
  {
    const Redirect output(STDOUT_FILENO, scratch.at("log"), O_WRONLY | O_APPEND);
    write_atomically("/dev/stdout", "after");
  }
  CHECK(scratch.read("log") == "before after");
}

TEST_CASE("appending makes the file, and then adds to it") {
  const Scratch scratch;
  append_to_file(scratch.at("out"), "one ");
  append_to_file(scratch.at("out"), "two");
  CHECK(scratch.read("out") == "one two");
}

TEST_CASE("input is read up to its limit") {
  const Scratch scratch;
  scratch.write("in", "12345");
  CHECK(read_input(scratch.at("in"), 5) == "12345");
  CHECK_FALSE(read_input(scratch.at("in"), 4));
  CHECK_FALSE(read_input("/dev/zero", 100'000));
  const Redirect input(STDIN_FILENO, scratch.at("in"), O_RDONLY);
  CHECK(read_input("-", 5) == "12345");
}

TEST_CASE("input that cannot be read is named") {
  const Scratch scratch;
  const std::string path = scratch.at(GENERATE("", "absent"));
  CHECK_SAYS(system_error_of([&] { read_input(path, 10); }), "cannot read " + path + ": ");
}
