
#include "catch.hpp"
#include "machine/hardware.hpp"
#include "machine/packages.hpp"
#include "machine/python.hpp"
#include "scratch.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("no link leads out of the root") {
  const Scratch root;
  root.write("/etc/passwd", "inside");
  root.link("/absolute", "/etc/passwd");
  root.link("/a/climbing", "../../../../../../etc/passwd");
  root.link("/loop", "loop");
  root.link("/broken", "/bin/sh");
  const Machine machine(root.root(), {});
  CHECK(machine.files.contents("/absolute") == "inside");
  CHECK(machine.files.contents("/a/climbing") == "inside");
  CHECK(machine.files.entry("/loop").kind == EntryKind::link_loop);
  CHECK(machine.files.entry("/broken").kind == EntryKind::broken_link);
  CHECK(machine.files.entry("/broken/below").kind == EntryKind::missing);
}

TEST_CASE("an assumed link is seen only by the copy that assumes it") {
  const Scratch root;
  root.write("/real", "text");
  const Machine machine(root.root(), {});
  Machine changed = machine;
  changed.files.assume_link("/new/folder/link", "/real");
  CHECK(changed.files.contents("/new/folder/link") == "text");
  CHECK_FALSE(machine.files.exists("/new/folder/link"));
}

TEST_CASE("an interpreter's site-packages follow its environment") {
  const Scratch root;
  for (const char* folder :
       {"/venv/lib/python3.11/site-packages", "/usr/lib/python3/dist-packages",
        "/home/.local/lib/python3.11/site-packages", "/home/.local/lib/python3.9/site-packages"}) {
    root.folder(folder);
  }
  root.write("/usr/bin/python3.11", "");
  root.link("/usr/bin/python3", "python3.11");
  root.link("/venv/bin/python", "/usr/bin/python3");
  root.link("/venv/lib64", "lib");
  root.write("/venv/pyvenv.cfg", "home = /usr/bin\r\ninclude-system-site-packages = false\r\n");
  const Machine machine(root.root(), {{"HOME", "/home"}, {"PATH", "/usr/bin"}});
  Machine chosen = machine;
  chosen.python = python_meant_by(machine, "/venv");
  CHECK(active_sites(chosen) == Strings{"/venv/lib/python3.11/site-packages"});
  CHECK(active_sites(machine) ==
        Strings{"/home/.local/lib/python3.11/site-packages", "/usr/lib/python3/dist-packages"});
}

TEST_CASE("a file's owner is found through links") {
  const Scratch root;
  root.write("/env/targets/x/lib/libcudart.so.12.9.79", "");
  root.link("/env/lib/libcudart.so.12", "../targets/x/lib/libcudart.so.12.9.79");
  root.write("/env/conda-meta/cuda-cudart_linux-64-12.9.79-h3f_0.json",
             "{\"files\": [\n \"targets/x/lib/libcudart.so.12.9.79\"\n]}");
  root.write("/env/lib/libcublas.so.12", "");
  const Machine machine(root.root(), {});
  const std::vector<Package> owners = owners_of(machine, "/env/lib/libcudart.so.12");
  REQUIRE(owners.size() == 1);
  CHECK(owners[0].name == "cuda-cudart_linux-64");
  CHECK(owners[0].number() == Version{12, 9, 79});
  CHECK(owners_of(machine, "/env/lib/libcublas.so.12").empty());
}

TEST_CASE("a path belongs to its innermost mount, and below an automounter to one of its own") {
  const Scratch scratch;
  scratch.write(
      "proc/self/mounts",
      "a / ext4 rw\nb /home autofs rw\nc /home/me nfs rw,noexec\nd /my\\040disk nfs rw\n");
  const Machine machine(scratch.root(), {});
  CHECK(mount_holding(machine, "/homely").folder == "/");
  CHECK(mount_holding(machine, "/my disk/lib").folder == "/my disk");
  CHECK(mount_holding(machine, "/home/me/lib").is_noexec);
  CHECK(mount_holding(machine, "/home/other/lib").folder == "/home/other");
}

TEST_CASE("the system's Python imports what root's pip installed first") {
  const Scratch root;
  root.write("/usr/bin/python3.11", "");
  root.link("/usr/bin/python3", "python3.11");
  Strings sites;
  SECTION("on RHEL and Fedora") {
    sites = {"/usr/local/lib64/python3.11/site-packages", "/usr/local/lib/python3.11/site-packages",
             "/usr/lib64/python3.11/site-packages", "/usr/lib/python3.11/site-packages"};
  }
  SECTION("on Debian, and never what a Python built by hand has") {
    sites = {"/usr/local/lib/python3.11/dist-packages", "/usr/lib/python3/dist-packages",
             "/usr/lib/python3.11/dist-packages"};
    root.folder("/usr/local/lib/python3.11/site-packages");
  }
  for (const std::string& site : sites) root.folder(site);
  const Machine machine(root.root(), {{"PATH", "/usr/bin"}});
  CHECK(active_sites(machine) == sites);
}
