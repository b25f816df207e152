#include "system/process.hpp"

#include "catch.hpp"
#include "support.hpp"
#include "system/windows/win32.hpp"

using namespace cuload::testing;
using namespace std::chrono_literals;

namespace {

struct Talk {
  ChildResult result;
  Strings messages;
};

Talk talk(const std::string& how, const std::string& argument = "",
          const std::string& request = "hello", std::chrono::milliseconds patience = 60s) {
  Environment environment = current_environment();
  environment["GIVEN"] = "größe";
  Talk talked;
  talked.result =
      run_child({built("bin/child.exe"), "serve", how, argument}, environment, request, patience,
                [&](std::string_view message) { talked.messages.emplace_back(message); });
  return talked;
}

bool has_ended(const std::string& id) {
  const Handle process(OpenProcess(SYNCHRONIZE, FALSE, std::stoul(id)));
  return !process || WaitForSingleObject(process.get(), 60'000) == WAIT_OBJECT_0;
}

}  // namespace

TEST_CASE("a child gets its request and environment, and its messages stay apart from its output") {
  const std::string request = std::string(500'000, '\0') + "\r\n\x1a";
  const auto [result, messages] = talk("variable", "GIVEN", request);
  CHECK((result.ending == Ending::exited && result.exit_code == 0));
  CHECK((messages == Strings{request, "größe"}));
  CHECK(result.output == "noise\n");
}

TEST_CASE("foreign code in the child cannot read from the channel") {
  CHECK(talk("input").messages == Strings{"hello", ""});
}

TEST_CASE("only the end of a child's output is kept") {
  const std::string output = talk("flood").result.output;
  CHECK(output.size() == 4096);
  CHECK(output.ends_with("xend\n"));
}

TEST_CASE("an exit code is told from a crash") {
  CHECK(talk("exit", "7").result.exit_code == 7);
  CHECK(talk("exit", "0xFFFFFFFF").result.exit_code == -1);
  CHECK(talk("exit", "0xC0001234").result.reason == "an exception (0xC0001234)");
  const auto [result, messages] = talk("crash");
  CHECK(result.ending == Ending::signalled);
  CHECK(result.reason == "an access violation (0xC0000005)");
  CHECK(messages == Strings{"hello"});
  CHECK_SAYS(result.output, "noise");
}

TEST_CASE("a child that falls silent is killed") {
  const auto [result, messages] = talk("hang", "", "hello", 2s);
  CHECK(result.ending == Ending::timed_out);
  // On a busy machine it may not have got that far.
  if (messages.size() == 2) CHECK(has_ended(messages[1]));
}

TEST_CASE("a child dies with its parent") { CHECK(has_ended(run_helper({"abandon"}).output)); }

TEST_CASE("a child that cannot be started says why") {
  const ChildResult result = run_child({built("bin/absent.exe")}, {}, "", 60s, {});
  CHECK(result.ending == Ending::not_started);
  CHECK(result.reason == windows_error(ERROR_FILE_NOT_FOUND).message());
}

TEST_CASE("a command is found on the PATH that it is given, and its exit code is passed on") {
  const Folder folder;
  folder.copy("bin/tool.exe", built("bin/child.exe"));
  const std::string path = R"(C:\absent;)" + with_backslashes(folder.at("bin"));
  CHECK(run_helper({"exec", path, "tool", "variable", "PATH"}).output == path + "\n");
  CHECK(run_helper({"exec", path, "TOOL.exe", "exit", "42"}).exit_code == 42);
  CHECK(run_helper({"exec", "", folder.at("bin/tool"), "cat"}, {}, "input").output == "input");
  CHECK(run_helper({"exec", "", "child"}).output == "not found\n");
}

TEST_CASE("a batch file gets its arguments as data, or not at all") {
  const Folder folder;
  folder.write("tool.cmd", "@echo %1 %2\r\n@exit /b 5\r\n");
  const std::string path = with_backslashes(folder.root());
  const Ran ran = run_helper({"exec", path, "tool", "plain", "a&b c"});
  CHECK(ran.output == "plain \"a&b c\"\r\n");
  CHECK(ran.exit_code == 5);
  CHECK(run_helper({"exec", path, "tool", "%PATH%"}).output ==
        text("error {}\n", ERROR_BAD_ARGUMENTS));
}
