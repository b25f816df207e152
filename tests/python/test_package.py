import re
import subprocess

from support import SOURCE, InEnvironment


class Package(InEnvironment):
    def inspect(self, *command):
        return subprocess.check_output([*command, self.site / "cuload/libcuload.so"], text=True)

    def test_the_library_exports_the_c_api_and_nothing_else(self):
        header = (SOURCE / "include/cuload/cuload.h").read_text()
        exported = re.findall(r"(\S+)\n", self.inspect("nm", "--dynamic", "--defined-only"))
        self.assertCountEqual(exported, re.findall(r" (cuload_\w+)\(", header))

    def test_the_library_carries_its_cpp_runtime(self):
        needed = self.inspect("readelf", "--dynamic")
        self.assertIn("libc.so", needed)
        self.assertNotRegex(needed, r"libstdc\+\+|libgcc_s")

    def test_it_is_typed_and_has_the_projects_version(self):
        version = re.search(
            r"project\(cuload VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text()
        )
        self.assertEqual(self.run_code("print(cuload.__version__)").stdout, f"{version[1]}\n")
        self.assertTrue((self.site / "cuload/py.typed").is_file())
