#include "cli/options.hpp"

#include <CLI/CLI.hpp>
#include <cuload/cuload.hpp>

#include "diagnostics/shell.hpp"

namespace cuload::impl {
namespace {

constexpr const char* examples = R"help(Examples:
  run_check                               does CUDA work on this machine?
  run_check --for ./my_program            would this program find its libraries?
  run_check --for paddle                  would Paddle, in the active environment?
  run_check --cuda 12 --need cublas,cudnn=9
  run_check --gpus 0 --format json        check only the libraries, as in an image build
  run_check why cudnn                     show every place that is searched
  eval "$(run_check env --for paddle)"    apply the fix in this shell
  run_check exec -- ./my_program          run a program with the fix applied
  run_check explain driver-too-old

Exit status: 0 pass or warn; 1 fail; 2 misuse, or something needed could not be judged.)help";

constexpr double longest_timeout_seconds = 86400;

void add_check_options(CLI::App& app, Options& options) {
  const auto one_of = [](std::initializer_list<std::string> names) {
    return CLI::IsMember(std::vector<std::string>(names), CLI::ignore_case).description("");
  };
  auto* target =
      app.add_option(
             "--for", options.target,
             "Read the needs from this program, library or framework, and judge by its loader")
          ->type_name("PATH|NAME");
  app.add_option("--python", options.python,
                 "The interpreter whose environment holds the framework")
      ->type_name("PATH")
      ->needs(target);
  app.add_option("--cuda", options.cuda,
                 "The CUDA that is needed; default: the newest installed one that can run here")
      ->type_name("12[.4]")
      ->excludes(target);
  app.add_option("--need", options.needs,
                 "The libraries that are needed; default: cudart,cublas,cudnn")
      ->type_name("NAME[=VERSION]")
      ->allow_extra_args(false)
      ->excludes(target);
  app.add_option("--loader", options.loader, "Whose search judges stated needs; default: cuload")
      ->type_name("cuload|system")
      ->transform(one_of({"cuload", "system"}))
      ->excludes(target);
  app.add_option("--gpus", options.gpus,
                 "At least this many usable GPUs; default 1; 0 checks libraries only")
      ->type_name("N")
      ->check(CLI::Range(0, 65536).description(""));
  app.add_option_function<std::string>(
         "--level",
         [&options](const std::string& name) {
           options.level = name == "files"  ? Level::files
                           : name == "load" ? Level::load
                                            : Level::compute;
         },
         "files runs no code; load also starts the driver and opens the libraries; compute, the "
         "default, also runs work on each GPU")
      ->type_name("files|load|compute")
      ->transform(one_of({"files", "load", "compute"}));
  app.add_option("--format", options.format, "Default: text")
      ->type_name("text|json")
      ->transform(one_of({"text", "json"}));
  app.add_option("--timeout", options.timeout_seconds,
                 "How long one call into NVIDIA's code may take; default 120")
      ->type_name("SECONDS")
      ->check([](const std::string& value) {
        double seconds = 0;
        const bool fits = CLI::detail::lexical_cast(value, seconds) && seconds > 0 &&
                          seconds <= longest_timeout_seconds;
        return fits ? ""
                    : text("'{}' is not a number of seconds above 0 and up to {}", value,
                           longest_timeout_seconds);
      });
  app.add_option("--shell", options.shell, "Write commands for bash, zsh or fish; default: $SHELL")
      ->type_name("NAME")
      ->check([](const std::string& name) {
        return find_shell(name) ? "" : text("'{}' is not bash, zsh or fish", name);
      });
}

}  // namespace

std::variant<Options, int> parse_options(int argc, const char* const* argv) {
  Options options;
  CLI::App app("Checks that CUDA works here, and names the cause and a fix where it does not.",
               "run_check");
  app.set_version_flag("--version", "run_check (cuload) " + version().str());
  app.require_subcommand(0, 1)->fallthrough()->footer(examples);
  add_check_options(app, options);

  const auto add_command = [&](const char* name, Command command, const char* description) {
    return app.add_subcommand(name, description)
        ->callback([&options, command] { options.command = command; })
        ->footer("The options of run_check --help apply here too.");
  };
  add_command("why", Command::why, "List every place searched for a library, with each copy's fate")
      ->add_option("library", options.subject, "Such as cudnn, cudnn=8, or cuda for the driver")
      ->required();
  add_command("env", Command::env, "Print the changes of the environment that cure this machine");
  add_command("exec", Command::exec, "Run a command, given after --, with those changes");
  CLI::App* explain =
      add_command("explain", Command::explain, "Describe a finding, or list them all");
  explain->add_option("code", options.subject, "Such as library-not-on-search-path");
  explain->add_flag("--markdown", options.as_markdown,
                    "Print the page that describes every finding");

  // What follows -- is another program's, so the parser must not see it.
  const char* const* end = std::find(argv, argv + argc, std::string_view("--"));
  if (end != argv + argc) options.program.assign(end + 1, argv + argc);
  try {
    app.parse(static_cast<int>(end - argv), argv);
    if (options.program.empty() == (options.command == Command::exec)) {
      throw CLI::ValidationError(
          "A command goes after exec and --, as in: run_check exec -- ./my_program");
    }
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    std::fputs(text("run_check: {}\nTry run_check --help.\n", printable(error.what())).c_str(),
               stderr);
    return exit_misuse;
  }
  return options;
}

}  // namespace cuload::impl
