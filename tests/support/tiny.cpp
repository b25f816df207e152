#include "tiny.hpp"

#include <unistd.h>

#include <filesystem>
#include <stdexcept>

#include "catalog/libraries.hpp"
#include "support/lists.hpp"

namespace cuload::testing {

std::string build(const Tiny& tiny) {
  const std::string folder = built("tiny");
  const std::string recipe =
      join({tiny.soname, tiny.source, join(tiny.needs, " "), join(tiny.flags, " ")}, "\n");
  std::string output = text("{}/{:x}", folder, std::hash<std::string>{}(recipe));
  if (std::filesystem::exists(output)) return output;

  const Scratch scratch;
  scratch.write("tiny.c", tiny.source + "\nint tiny_file;\n");
  // Renamed into place, since tests run side by side.
  const std::string draft = text("{}.{}", output, getpid());
  Strings command{"cc",
                  "-w",
                  "-fPIC",
                  "-o",
                  draft,
                  scratch.at("tiny.c"),
                  "-Wl,--no-as-needed,--allow-shlib-undefined"};
  if (!tiny.soname.empty()) {
    append(command, Strings{"-shared", "-nostdlib", "-Wl,-soname," + tiny.soname});
  }
  for (const std::string& need : tiny.needs) {
    command.push_back(has_text(need, "/") ? need : build({need}));
  }
  append(command, tiny.flags);
  std::filesystem::create_directories(folder);
  if (const Ran ran = run(command); ran.exit_code != 0) throw std::runtime_error(ran.errors);
  std::filesystem::rename(draft, output);
  return output;
}

std::string gpu_code_source(const std::vector<GpuCode>& codes) {
  constexpr unsigned suffix_flags[] = {0, 0x100000, 0x200000};
  std::string lines = ".pushsection .nv_fatbin,\\\"a\\\"; .balign 8;";
  for (const GpuCode& code : codes) {
    lines += text(".long 0xBA55ED50; .short 1, 16; .quad {}; .rept {};", code.entries * 72,
                  code.entries);
    lines += text(
        ".short {}, 0x101; .long 64; .quad 8, 0; .short {}, {}; .long {}; .quad 0, {}, 0, 0, 0; "
        ".endr;",
        code.is_ptx ? 1 : 2, std::max(code.ptx_isa.minor, 0), std::max(code.ptx_isa.major, 0),
        code.arch, suffix_flags[static_cast<size_t>(code.suffix)]);
  }
  return codes.empty() ? "" : "__asm__(\"" + lines + ".popsection\");";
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
