#include "system/files.hpp"

#include "catch.hpp"
#include "probe/prototypes.hpp"
#include "support.hpp"
#include "support/paths.hpp"
#include "system/windows/links.hpp"
#include "system/windows/win32.hpp"

using namespace cuload::testing;

namespace {

/// As Windows documents it. Wine cannot make links, so the data is written here.
std::string reparse_data(DWORD tag, const std::wstring& target) {
  const std::wstring shown = L"shown";
  const auto size_of = [](const std::wstring& name) {
    return static_cast<wchar_t>(2 * name.size());
  };
  std::wstring units{LOWORD(tag),    HIWORD(tag),     0, 0,
                     size_of(shown), size_of(target), 0, size_of(shown)};
  if (tag == IO_REPARSE_TAG_SYMLINK) units.append(2, 0);
  units += shown + target;
  return {reinterpret_cast<const char*>(units.data()), 2 * units.size()};
}

}  // namespace

TEST_CASE("paths go to Windows' form and back") {
  CHECK(native_path("C:/a b/./c/../größe") == L"C:\\a b\\größe");
  CHECK(native_path("C:") == L"C:\\");
  CHECK(native_path("//server/share/x") == LR"(\\server\share\x)");
  CHECK(native_path("").empty());
  const std::string deep = deep_folders();
  CHECK(native_path("C:/x/../" + deep).starts_with(LR"(\\?\C:\ddd)"));
  CHECK(native_path("//server/share/" + deep).starts_with(LR"(\\?\UNC\server\share\ddd)"));
  for (const std::string& path : {"C:/数据/\U0001F600/" + deep, "//server/share/" + deep}) {
    CHECK(portable_path(native_path(path)) == path);
  }
}

TEST_CASE("files and folders are described and read, however long the path") {
  const Folder folder;
  const std::string inner = GENERATE(std::string("short"), deep_folders());
  folder.write(inner + "/b.txt", "0123456789");
  folder.write(inner + "/Ä/empty", "");

  const Node file = read_node(folder.at(inner + "/B.TXT"));
  CHECK((file.kind == NodeKind::file && file.size == 10));
  CHECK_FALSE((file.anyone_can_write() || file.changes_identity()));
  CHECK(read_node(folder.at(inner)).kind == NodeKind::folder);
  CHECK_FALSE(read_node(folder.at(inner)).anyone_can_write());
  CHECK_THAT(read_folder(folder.at(inner)),
             Catch::Matchers::UnorderedEquals(Strings{"b.txt", "Ä"}));

  const File opened(folder.at(inner + "/b.txt"));
  CHECK(opened.size() == 10);
  CHECK(opened.read(7, 100) == "789");
  CHECK(opened.read(2, 3) == "234");
  CHECK(opened.read(10, 1).empty());
  CHECK(opened.read(~std::uint64_t{1}, 1).empty());
}

TEST_CASE("what is no file is not opened as one") {
  const Folder folder;
  folder.write("file", "");
  for (const std::string& path :
       {folder.at("absent"), folder.at("*"), folder.at("file/x"), std::string()}) {
    CHECK(read_node(path).kind == NodeKind::missing);
    CHECK(read_folder(path).empty());
    CHECK_FALSE(File(path).is_open());
    CHECK_FALSE(can_access(path, Access::read));
  }
  CHECK_FALSE(File(folder.root()).is_open());
  CHECK(read_node("NUL").kind == NodeKind::device);
  CHECK_FALSE(File("NUL").is_open());
}

TEST_CASE("a drive without a slash is its root") {
  const std::string drive = windows_folder().substr(0, 2);
  CHECK(read_node(drive).kind == NodeKind::folder);
  CHECK(read_folder(drive) == read_folder(drive + "/"));
  CHECK_FALSE(read_folder(drive).empty());
}

TEST_CASE("a file that is in use is still within reach") {
  const Folder folder;
  folder.write("file", "text");
  const Handle holder(CreateFileW(native_path(folder.at("file")).c_str(), GENERIC_READ,
                                  FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr));
  CHECK(can_access(folder.at("file"), Access::read_write));
  CHECK(can_access(folder.root(), Access::read_write));
  CHECK(read_file(folder.at("file")) == "text");

  CHECK_SAYS(system_error_of([&] { write_atomically(folder.at("file"), "new"); }),
             "cannot write " + folder.at("file"));
  CHECK(read_file(folder.at("file")) == "text");
  CHECK(read_folder(folder.root()) == Strings{"file"});
}

TEST_CASE("symbolic links and junctions are links, and other reparse points are not") {
  const std::string junction = reparse_data(IO_REPARSE_TAG_MOUNT_POINT, LR"(\??\D:\CUDA\größe)");
  CHECK(link_target_in(junction) == "D:/CUDA/größe");
  CHECK(link_target_in(junction.substr(0, junction.size() - 1)).empty());
  CHECK(link_target_in(reparse_data(IO_REPARSE_TAG_SYMLINK, LR"(..\a.dll)")) == "../a.dll");
  CHECK(link_target_in(reparse_data(IO_REPARSE_TAG_SYMLINK, LR"(\??\UNC\s\x)")) == "//s/x");
  CHECK(link_target_in(reparse_data(IO_REPARSE_TAG_MOUNT_POINT, LR"(\??\Volume{1}\)")).empty());
  CHECK(link_target_in(reparse_data(IO_REPARSE_TAG_DEDUP, L"x")).empty());
}

TEST_CASE("a private link leads to its newest target") {
  const Folder folder;
  folder.write("one", "1");
  folder.write("two", "2");
  for (const char* target : {"one", "two", "two"}) {
    make_private_link(folder.at("cache/links/a.dll"), folder.at(target));
    CHECK(read_file(folder.at("cache/links/a.dll")) == read_file(folder.at(target)));
    CHECK(read_folder(folder.at("cache/links")) == Strings{"a.dll"});
  }
}

TEST_CASE("a user's file is replaced, added to and read") {
  const Folder folder;
  const std::string name = GENERATE(std::string("out"), deep_folders() + "/out");
  const std::string path = folder.at(name);
  folder.write(name, "the old one");
  write_atomically(path, "a\n");
  append_to_file(path, "b\x1a");
  CHECK(read_input(path, 4) == "a\nb\x1a");
  CHECK_FALSE(read_input(path, 3));
  CHECK(read_folder(parent_of(path)) == Strings{"out"});
  append_to_file(folder.at("new"), "made");
  CHECK(read_file(folder.at("new")) == "made");
}

TEST_CASE("devices and the standard streams serve as a user's files") {
  CHECK_NOTHROW(write_atomically("NUL", "text"));
  CHECK(read_input("NUL", 10) == "");
  CHECK(run_helper({"cat"}, {}, "a\r\nb\n\x1a.").output == "a\r\nb\n\x1a.");
  CHECK(run_helper({"cat"}, {}, std::string(101, 'x')).output == "too much");
}

TEST_CASE("a user's file that cannot be used is named") {
  const Folder folder;
  folder.write("folder/file", "");
  const std::string path = folder.at(GENERATE("folder", "absent/out"));
  CHECK_SAYS(system_error_of([&] { write_atomically(path, "new"); }),
             "cannot write " + path + ": ");
  CHECK_SAYS(system_error_of([&] { append_to_file(path, "new"); }), "cannot write " + path + ": ");
  CHECK_SAYS(system_error_of([&] { read_input(path, 10); }), "cannot read " + path + ": ");
  CHECK(read_folder(folder.root()) == Strings{"folder"});
}
