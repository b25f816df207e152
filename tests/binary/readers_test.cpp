#include <random>

#include "binary/loader_cache.hpp"
#include "catch.hpp"
#include "machine/machine.hpp"
#include "tiny.hpp"

using namespace cuload;
using namespace cuload::testing;

namespace {

std::string sample(const char* hash_style) {
  const std::string provider = build({"libb.so.2", "int b(void) { return 0; }", {}, {versioned}});
  return build(
      {"liba.so.1",
       "int b(void); __attribute__((weak)) int w(void); const char s[] = \"find me\"; int a(void) "
       "{ return b() + w(); }" +
           gpu_code_source(
               {cubin(90, ArchSuffix::exact, 3), ptx(75, {8, 4}), cubin(100, ArchSuffix::family)}),
       {provider},
       {versioned, runpath("$ORIGIN/x"), "-Wl,-z,now", text("-Wl,--hash-style={}", hash_style)}});
}

}  // namespace

TEST_CASE("an ELF file's needs, symbols and constants") {
  const std::string path = sample(GENERATE("gnu", "sysv"));
  const Machine machine("", {});
  const Elf& elf = machine.elf(path);
  REQUIRE(elf.sound());
  CHECK((elf.is_library && !elf.is_program && elf.binds_now));
  CHECK(elf.soname == "liba.so.1");
  CHECK(elf.needed == Strings{"libb.so.2"});
  CHECK(elf.runpath == "$ORIGIN/x");

  const SymbolTable& symbols = machine.symbols(path);
  REQUIRE(symbols.imports().size() == 1);
  CHECK(symbols.imports()[0].name == "b");
  CHECK(symbols.imports()[0].version->file == "libb.so.2");
  CHECK(symbols.address_of("a", "liba.so.1"));
  CHECK_FALSE(symbols.address_of("a", "other"));
  CHECK_FALSE(symbols.address_of("b"));
  CHECK(machine.exported_number(path, "s") == 0x646e6966);
  CHECK(machine.constant(path, "find") == "find me");
}

TEST_CASE("GPU code is listed with its suffixes") {
  const std::vector<GpuCode> codes = read_gpu_code(File(sample("gnu")));
  REQUIRE(codes.size() == 3);
  CHECK((codes[0].arch == 90 && codes[0].suffix == ArchSuffix::exact && codes[0].entries == 3));
  CHECK((codes[1].arch == 100 && codes[1].suffix == ArchSuffix::family));
  CHECK((codes[2].is_ptx && codes[2].ptx_isa == Version{8, 4}));
}

TEST_CASE("a file is sound exactly as long as its segments are whole") {
  const Scratch scratch;
  const std::string whole = read_file(sample("gnu"));
  const ElfSegment last = read_elf(File(sample("gnu"))).segments.back();
  for (size_t size = 4; size < whole.size(); size += 97) {
    scratch.write("cut", whole.substr(0, size));
    CHECK(read_elf(File(scratch.at("cut"))).state ==
          (size < last.offset + last.size ? ElfState::cut_short : ElfState::sound));
  }
}

TEST_CASE("damaged files are read without harm") {
  const Scratch scratch;
  const std::string whole = read_file(sample("gnu"));
  std::minstd_rand random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded, to be repeatable.
  int sound = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string damaged = whole;
    for (int hit = 0; hit < 12; ++hit) {
      damaged[random() % (hit % 2 == 0 ? 1500 : whole.size())] = static_cast<char>(random());
    }
    scratch.write("damaged", damaged);
    const File file(scratch.at("damaged"));
    const Elf elf = read_elf(file);
    const Symbols symbols(file, elf);
    for (const Import& import : symbols.imports()) std::ignore = symbols.address_of(import.name);
    CHECK(read_gpu_code(file).size() <= 5);
    sound += elf.sound() ? 1 : 0;
  }
  CHECK(sound > 100);
  CHECK(sound < 2000);
}

TEST_CASE("ld.so.cache is read as ldconfig reads it, in each format") {
  const Scratch scratch;
  scratch.copy("lib/liba.so.1", sample("gnu"));
  scratch.write("conf", "");
  const char* format = GENERATE("new", "compat", "old");
  REQUIRE(run({"/sbin/ldconfig", "-X", "-i", "-c", format, "-f", scratch.at("conf"), "-C",
               scratch.at("cache"), scratch.at("lib")})
              .exit_code == 0);
  const std::string bytes = scratch.read("cache");
  Strings read;
  for (const CacheEntry& entry : read_loader_cache(bytes)) read.emplace_back(entry.path);
  Strings listed;
  for (const std::string& line :
       words(run({"/sbin/ldconfig", "-p", "-C", scratch.at("cache")}).output, "\n")) {
    if (has_text(line, " => ")) listed.push_back(words(line).back());
  }
  CHECK(read == listed);
  CHECK(read_loader_cache(bytes.substr(0, 60)).empty());
}
