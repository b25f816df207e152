// The printed commands, run in the real shells.
#include "catch.hpp"
#include "plan/render.hpp"
#include "plan/simulate.hpp"
#include "report/render.hpp"
#include "scratch.hpp"
#include "support/lists.hpp"

using namespace cuload;
using namespace cuload::testing;

namespace {

const Strings awkward_names{"/plain/lib",  "/with space/lib",       "/it's",
                            "/\"quoted\"", "/$(touch pwned)`x`;&|", "/back\\slash\\",
                            "/new\nline",  "/escape\x1b[31m",       "/bytes\xff\xfe",
                            "/überall/库", "/*?[a]{b,c}~!#",        "/%s\\n\x01\n\n"};

bool has_shell(const std::string& name) { return run({name, "-c", "true"}).exit_code == 0; }

void check_commands(const std::string& name) {
  const Shell shell = find_shell(name).value_or(Shell::bash);
  const Scratch home;
  const auto value_after = [&](const std::string& command, Environment environment) {
    environment["HOME"] = home.root();
    return run({name, "-c", command + "; printenv LD_LIBRARY_PATH"}, environment).output;
  };
  for (const std::string& folder : awkward_names) {
    const std::string prepend =
        command_for(prepending(Machine("", {}), {folder}), Machine("", {}), shell);
    INFO(prepend);
    CHECK(printable(prepend) == prepend);
    CHECK(value_after(prepend, {}) == folder + "\n");
    CHECK(value_after(prepend, {{"LD_LIBRARY_PATH", ""}}) == folder + "\n");
    CHECK(value_after(prepend, {{"LD_LIBRARY_PATH", "/a b:/c"}}) == folder + ":/a b:/c\n");
    CHECK(value_after(
              edit_command(shell, {SetVariable::Kind::set, "LD_LIBRARY_PATH", {folder, "/x"}}),
              {}) == folder + ":/x\n");
  }
  CHECK(value_after(edit_command(shell, {SetVariable::Kind::unset, "LD_LIBRARY_PATH"}),
                    {{"LD_LIBRARY_PATH", "/a"}})
            .empty());

  const Plan change = prepending(Machine("", {}), {"/it's a\\n/lib"});
  CHECK(render(change, Machine(home.root(), {}), shell).permanent.empty());
  home.write("venv/pyvenv.cfg", "home = /usr/bin\n");
  home.write("venv/bin/python", "");
  const Fix fix = render(change, Machine("", {{"VIRTUAL_ENV", home.at("venv")}}), shell);
  value_after(fix.permanent, {});
  CHECK(home.read(shell == Shell::fish ? "venv/bin/activate.fish" : "venv/bin/activate") ==
        fix.command + "\n");
}

}  // namespace

TEST_CASE("commands run as printed in bash") { check_commands("bash"); }

TEST_CASE("commands run as printed in dash") {
  if (!has_shell("dash")) SKIP_TEST("dash is not installed");
  check_commands("dash");
}

TEST_CASE("commands run as printed in zsh") {
  if (!has_shell("zsh")) SKIP_TEST("zsh is not installed");
  check_commands("zsh");
}

TEST_CASE("commands run as printed in fish") {
  if (!has_shell("fish")) SKIP_TEST("fish is not installed");
  check_commands("fish");
}

TEST_CASE("cures in a row are the same as their sum") {
  const Plans changes{prepending(Machine("", {}), {"/a"}), prepending(Machine("", {}), {"/b"}),
                      setting("", "LD_LIBRARY_PATH", {"/c"}), unsetting("", "LD_LIBRARY_PATH"),
                      unsetting("", "OTHER")};
  for (size_t choice = 0; choice < 125; ++choice) {
    Environment one_by_one{{"LD_LIBRARY_PATH", "/start"}, {"OTHER", "1"}};
    Environment together = one_by_one;
    Plan sum;
    for (const size_t index : {choice % 5, choice / 5 % 5, choice / 25}) {
      one_by_one = simulate(changes[index], Machine("", one_by_one)).variables.all;
      sum.extend(changes[index]);
    }
    together = simulate(sum, Machine("", together)).variables.all;
    // A folder that is named twice is searched once.
    const auto folders = [](Environment& environment) {
      Strings once;
      for (const std::string& each : words(environment["LD_LIBRARY_PATH"], ":")) {
        add_once(once, each);
      }
      return once;
    };
    CHECK(folders(together) == folders(one_by_one));
    CHECK(together.contains("OTHER") == one_by_one.contains("OTHER"));
  }
}

TEST_CASE("a file's name stays text in every report") {
  Report report;
  report.libraries.push_back({"cudnn", {}, "/x\x1b[2J\n\xff/libcudnn.so.9", "pip", Health::ok});
  CHECK_SAYS(render_text(report, false), "/x\\x1b[2J\\x0a\\xff/libcudnn.so.9");
  CHECK_SAYS(render_json(report), "/x\\u001b[2J\\n\xef\xbf\xbd/libcudnn.so.9");
}

TEST_CASE("a command stops at its first failure") {
  const Machine machine("", {});
  const Scratch home;
  const Plan plan{"", {Run{{"false"}}, WriteLines{home.at("it's"), {"", "a \"b\""}}}};
  CHECK(run({"sh", "-c", command_for(plan, machine, Shell::sh)}).exit_code == 1);
  CHECK(read_node(home.at("it's")).kind == NodeKind::missing);
  run({"sh", "-c", command_for({"", {plan.actions.back()}}, machine, Shell::sh)});
  CHECK(home.read("it's") == "\na \"b\"\n");

  const Plan three{"", {Run{{"a"}}, Run{{"b"}}, Run{{"c"}}}};
  CHECK(command_for(three, machine, Shell::cmd) == "a && b && c");
  CHECK(command_for(three, machine, Shell::powershell) == "a; if ($?) { b; if ($?) { c } }");
}
