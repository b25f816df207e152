#include <filesystem>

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
  const BinaryInfo& elf = machine.binaries().header(path);
  REQUIRE(elf.sound());
  CHECK((elf.is_library && !elf.is_program && elf.binds_now));
  CHECK(elf.soname == "liba.so.1");
  CHECK(elf.needed == Strings{"libb.so.2"});
  CHECK(elf.runpath == "$ORIGIN/x");

  const SymbolTable& symbols = machine.binaries().symbols(path);
  REQUIRE(symbols.imports().size() == 1);
  CHECK(symbols.imports()[0].name == "b");
  CHECK(symbols.imports()[0].version->file == "libb.so.2");
  CHECK(symbols.defines("a", "liba.so.1"));
  CHECK_FALSE(symbols.defines("a", "other"));
  CHECK_FALSE(symbols.defines("b"));
  CHECK_FALSE(symbols.address_of("b"));
  CHECK(machine.binaries().exported_number(path, "s") == 0x646e6966);
  CHECK(machine.binaries().constant(path, "find") == "find me");
}

TEST_CASE("imports are read whole, however long their names and however far apart") {
  Strings wanted;
  std::string source;
  for (const size_t length : {1U, 255U, 256U, 257U, 5'000U, 40'000U}) {
    // The linker stores a name that ends another inside that one.
    for (const char* start : {"", "before_"}) {
      const std::string& name = wanted.emplace_back(start + std::string(length, 'i'));
      source += text("int {}(void); int {}{}(void) {{ return {}(); }}\n", name, start,
                     std::string(length, 'e'), name);
    }
  }
  const Machine machine("", {});
  Strings found;
  for (const Import& import : machine.binaries().symbols(build({"liba.so.1", source})).imports()) {
    found.emplace_back(import.name);
  }
  CHECK_THAT(found, Catch::Matchers::UnorderedEquals(wanted));
}

TEST_CASE("a released version of glibc's answers for its symbols, and no other version does") {
  const auto imports_of_version = [](const char* version) {
    const std::string provider = build({version, "int b;", {}, {versioned}});
    const std::string user =
        build({"liba.so.1", "extern int b; int a(void) { return b; }", {provider}});
    return Machine("", {}).binaries().symbols(user).imports().size();
  };
  CHECK(imports_of_version("GLIBC_2.17") == 0);
  CHECK(imports_of_version("GLIBC_PRIVATE") == 1);
  CHECK(imports_of_version("GLIBCXX_3.4") == 1);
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
  const ElfSegment last = read_binary(File(sample("gnu"))).segments.back();
  for (size_t size = 4; size < whole.size(); size += 97) {
    scratch.write("cut", whole.substr(0, size));
    CHECK(read_binary(File(scratch.at("cut"))).state ==
          (size < last.offset + last.size ? BinaryState::cut_short : BinaryState::sound));
  }
}

TEST_CASE("a hash table tells apart names that differ in their last letter, whatever its size") {
  const int count = GENERATE(1, 2, 5, 300);
  std::string source;
  for (int index = 0; index < count; ++index) source += text("int f_{}0;", index);
  const Machine machine("", {});
  const SymbolTable& symbols =
      machine.binaries().symbols(build({"liba.so.1", source, {}, {"-Wl,--hash-style=gnu"}}));
  for (int index = 0; index < count; ++index) {
    CHECK(symbols.defines(text("f_{}0", index)));
    for (const char last : {'1', '/'}) CHECK_FALSE(symbols.defines(text("f_{}{}", index, last)));
  }
}

TEST_CASE("a name that only shares the hash of a defined one is not defined") {
  REQUIRE(gnu_hash("name_ab") == gnu_hash("name_bA"));
  std::string source = "int name_ab;";
  for (int index = 0; index < 50; ++index) source += text("int other{};", index);
  const Machine machine("", {});
  const SymbolTable& symbols =
      machine.binaries().symbols(build({"liba.so.1", source, {}, {"-Wl,--hash-style=gnu"}}));
  CHECK(symbols.defines("name_ab"));
  CHECK_FALSE(symbols.defines("name_bA"));
}

TEST_CASE("looking up a symbol keeps none of the other names in memory") {
  const std::string padding(2'000, 'x');
  std::string source = "int imported(void); int wanted(void) { return imported(); }";
  for (int index = 0; index < 200; ++index) source += text("int {}{};", padding, index);
  const auto file = std::make_shared<const File>(build({"liba.so.1", source}));
  const BinaryInfo elf = read_binary(*file);
  size_t kept = 0;
  const Symbols symbols(
      {[&] { return std::shared_ptr(file); }, [&](size_t bytes) { kept += bytes; }}, elf);
  CHECK(symbols.defines("wanted"));
  CHECK(symbols.imports().size() == 1);
  CHECK(kept < 20 * padding.size());
}

TEST_CASE("a name of any length has the hash that the linker gives it") {
  std::string source;
  Strings names{"f"};
  while (names.size() < 12) names.push_back(names.back() + (names.size() % 2 == 0 ? "z" : "ü"));
  for (const std::string& name : names) source += text("int {};", name);
  const Machine machine("", {});
  const SymbolTable& symbols =
      machine.binaries().symbols(build({"liba.so.1", source, {}, {"-Wl,--hash-style=gnu"}}));
  for (const std::string& name : names) CHECK(symbols.defines(name));
}

TEST_CASE("a constant is found wherever it lies") {
  const size_t before = GENERATE(1U, 16'380U, 40'000U, 70'000U);
  const std::string source =
      text(R"(const struct {{ char a[{}], s[9], b[{}]; }} c = {{"x", "find me", "y"}};)", before,
           70'002 - before);
  CHECK(find_constant(File(build({"liba.so.1", source})), "find") == "find me");
}

TEST_CASE("a file that shrinks between two reads, at any length, is read without harm") {
  const Scratch scratch;
  const std::string whole = read_file(sample(GENERATE("gnu", "sysv")));
  for (size_t size = 0; size < whole.size(); size += 211) {
    scratch.write("a", whole);
    const auto file = std::make_shared<const File>(scratch.at("a"));
    const BinaryInfo elf = read_binary(*file);
    const Symbols early({[&] { return std::shared_ptr(file); }}, elf);
    std::filesystem::resize_file(scratch.at("a"), size);
    REQUIRE(file->read(0, whole.size()).size() == size);
    const Symbols late({[&] { return std::shared_ptr(file); }}, elf);
    for (const Symbols* symbols : {&early, &late}) {
      CHECK(symbols->imports().size() <= 1);
      CHECK_FALSE(symbols->defines("c"));
    }
    CHECK(read_gpu_code(*file).size() <= 3);
    CHECK((read_binary(*file).sound() ? size >= elf.tables.strings : true));
  }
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
  std::map<std::string, Strings> listed;
  for (const std::string& line :
       words(run({"/sbin/ldconfig", "-p", "-C", scratch.at("cache")}).output, "\n")) {
    if (has_text(line, " => ")) listed[words(line).front()].push_back(words(line).back());
  }
  REQUIRE(listed.contains("liba.so.1"));
  for (const auto& [name, paths] : listed) {
    Strings read;
    for (const CacheEntry& entry : read_loader_cache(bytes, name)) read.emplace_back(entry.path);
    CHECK(read == paths);
  }
  CHECK(read_loader_cache(bytes, "liba.so").empty());
  CHECK(read_loader_cache(bytes.substr(0, 60), "liba.so.1").empty());
}
