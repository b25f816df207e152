#include "tiny.hpp"

#include <unistd.h>

#include <filesystem>
#include <stdexcept>

#include "catalog/libraries.hpp"
#include "support/lists.hpp"

namespace cuload::testing {
namespace {

const std::string mingw = "x86_64-w64-mingw32-";

void must_run(const Strings& command) {
  const Ran ran = run(command);
  if (ran.exit_code != 0) throw std::runtime_error(text("{} failed: {}", command[0], ran.errors));
}

/// The file that `make` writes to the path it is given, unless an earlier run has left it.
template <class Maker>
std::string kept(const Strings& recipe, std::string_view suffix, Maker make) {
  const std::string folder = built("tiny");
  const std::string stem = text("{}/{:x}", folder, std::hash<std::string>{}(join(recipe, "\n")));
  std::string output = text("{}{}", stem, suffix);
  if (std::filesystem::exists(output)) return output;
  std::filesystem::create_directories(folder);
  // Renamed into place, since tests run side by side.
  const std::string draft = text("{}.{}{}", stem, getpid(), suffix);
  make(Scratch(), draft);
  std::filesystem::rename(draft, output);
  return output;
}

/// Many files differ only in how they are linked.
std::string compiled(const std::string& source) {
  return kept({source}, ".o", [&](const Scratch& scratch, const std::string& output) {
    scratch.write("tiny.c", source + "\nint tiny_file;\n");
    must_run({"cc", "-w", "-fPIC", "-c", "-o", output, scratch.at("tiny.c")});
  });
}

Strings recipe_of(const Tiny& tiny) {
  return {tiny.soname, tiny.source, join(tiny.needs, " "), join(tiny.flags, " ")};
}

std::string definition_file(const std::string& dll, const Strings& exports) {
  return text("LIBRARY \"{}\"\nEXPORTS\n{}\n", dll, join(exports, "\n"));
}

std::string resource_script(const VersionResource& resource) {
  const auto field = [](int number) { return std::max(number, 0); };
  const Version& version = resource.version;
  return text(
      "1 VERSIONINFO FILEVERSION {},{},{},{} BEGIN BLOCK \"StringFileInfo\" BEGIN BLOCK "
      "\"040904b0\" BEGIN VALUE \"FileDescription\", \"{}\" VALUE \"ProductName\", \"{}\" END END "
      "END\n",
      field(version.major), field(version.minor), field(version.patch), field(version.build),
      resource.description, resource.product);
}

/// LoadSet for an entry in the import table. Linking would not do, since it takes each symbol from
/// one DLL only, and leaves out a DLL that gives none.
std::string import_of_tiny_file(const std::string& dll) {
  return text(R"(__asm__(".section .idata$2; .rva 1f; .long 0, 0; .rva 3f, 2f;"
      ".section .idata$4; .balign 8; 1: .rva 4f; .long 0, 0, 0;"
      ".section .idata$5; .balign 8; 2: .rva 4f; .long 0, 0, 0;"
      ".section .idata$7; 3: .asciz \"{}\"; .balign 2; 4: .short 0; .asciz \"tiny_file\"; .text");
)",
              dll);
}

}  // namespace

std::string build(const Tiny& tiny) {
  return kept(recipe_of(tiny), "", [&](const Scratch& /*scratch*/, const std::string& output) {
    Strings command{"cc", "-fno-use-linker-plugin", "-o", output, compiled(tiny.source)};
    command.emplace_back("-Wl,--no-as-needed,--allow-shlib-undefined");
    if (!tiny.soname.empty()) {
      append(command, Strings{"-shared", "-nostdlib", "-Wl,-soname," + tiny.soname});
    }
    for (const std::string& need : tiny.needs) {
      command.push_back(has_text(need, "/") ? need : build({need}));
    }
    append(command, tiny.flags);
    must_run(command);
  });
}

std::string build_dll(const Tiny& tiny, const std::optional<VersionResource>& resource,
                      const Strings& exports) {
  const bool is_program = tiny.soname.empty();
  const std::string script = resource ? resource_script(*resource) : "";
  Strings recipe = recipe_of(tiny);
  append(recipe, Strings{script, join(exports, "\n")});
  const auto make = [&](const Scratch& scratch, const std::string& output) {
    Strings command{mingw + "gcc-posix", "-w", "-s", "-nostdlib", "-o", output};
    command.push_back(scratch.at("tiny.c"));
    std::string source;
    for (const std::string& need : tiny.needs) {
      if (has_text(need, "/")) {
        command.push_back(need);
      } else {
        source += import_of_tiny_file(need);
      }
    }
    source += tiny.source + "\nint tiny_file = 1;\n";
    // The compiler makes `main` call `__main`, which the C library would have.
    source += is_program ? "void __main(void) {}\n" : "int DllMainCRTStartup(void) { return 1; }\n";
    scratch.write("tiny.c", source);
    if (is_program) {
      command.emplace_back("-Wl,--entry,main");
    } else {
      scratch.write("tiny.def", definition_file(tiny.soname, exports) + "tiny_file DATA\n");
      append(command, Strings{"-shared", scratch.at("tiny.def")});
      if (exports.empty()) command.emplace_back("-Wl,--export-all-symbols");
    }
    if (resource) {
      scratch.write("version.rc", script);
      must_run({mingw + "windres", "--codepage=65001", "--preprocessor=cat",
                scratch.at("version.rc"), scratch.at("version.o")});
      command.push_back(scratch.at("version.o"));
    }
    append(command, tiny.flags);
    must_run(command);
  };
  return kept(recipe, is_program ? ".exe" : ".dll", make);
}

std::string import_library(const std::string& dll, const Strings& exports) {
  const std::string definition = definition_file(dll, exports);
  return kept({definition}, ".a", [&](const Scratch& scratch, const std::string& output) {
    scratch.write("tiny.def", definition);
    must_run({mingw + "dlltool", "--temp-prefix", scratch.at("part"), "--input-def",
              scratch.at("tiny.def"), "--output-lib", output});
  });
}

std::string gpu_code_source(const std::vector<GpuCode>& codes) {
  constexpr unsigned suffix_flags[] = {0, 0x100000, 0x200000};
  std::string numbers;
  for (const GpuCode& code : codes) {
    numbers += text("0xBA55ED50, 0x100001, {}, 0,\n", code.entries * 72);
    const int isa = std::max(code.ptx_isa.major, 0) << 16 | std::max(code.ptx_isa.minor, 0);
    for (int entry = 0; entry < code.entries; ++entry) {
      numbers += text("{}, 64, 8, 0, 0, 0, {}, {}, 0, 0, {}, 0, 0, 0, 0, 0, 0, 0,\n",
                      code.is_ptx ? 0x1010001 : 0x1010002, isa, code.arch,
                      suffix_flags[static_cast<size_t>(code.suffix)]);
    }
  }
  if (codes.empty()) return "";
  return "__attribute__((used, aligned(8), section(\".nv_fatbin\")))\n"
         "static const unsigned gpu_code[] = {" +
         numbers + "};";
}

std::vector<std::pair<std::string, std::string>> tiny_cudnn(Version version, int cuda,
                                                            const std::vector<GpuCode>& codes,
                                                            const Strings& part_needs) {
  const std::string main = text("libcudnn.so.{}", version.major);
  const int code =
      version.major * (version.major < 9 ? 1000 : 10000) + version.minor * 100 + version.patch;
  std::vector<std::pair<std::string, std::string>> files{
      {main, build({main,
                    text("unsigned long cudnnGetVersion(void) {{ return {}; }}", code),
                    {},
                    {versioned, runpath("$ORIGIN")}})}};
  for (const Part* part : parts_of(*find_library("cudnn"), version.major)) {
    if (part->optional) continue;
    Tiny tiny{part_file_name(*part, {version.major}), "", part_needs, {runpath("$ORIGIN")}};
    if (!part->version_symbol.empty()) {
      tiny.source += text("const int {} = {};", part->version_symbol,
                          version.major << 16 | version.minor << 8 | version.patch);
    }
    if (part->names_cuda) tiny.source += text("const char late[] = \"libcublasLt.so.{}\";", cuda);
    if (part->shows_gpu_code) tiny.source += gpu_code_source(codes);
    if (files.size() > 1) tiny.needs.push_back(files[1].first);
    files.emplace_back(tiny.soname, build(tiny));
  }
  return files;
}

}  // namespace cuload::testing
