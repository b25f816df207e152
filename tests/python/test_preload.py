import re
import subprocess

from support import CUDA_MAJOR, CUDNN_MAJOR, CUDNN_NUMBER, CUDNN_VERSION, InEnvironment


class Preload(InEnvironment):
    def test_only_preload_makes_the_real_cudnn_of_a_wheel_load_by_name(self):
        self.add_cudnn_wheels()
        # The machine's own cuDNN may be in ld.so.cache, so the loader is told not to read that.
        headers = subprocess.check_output(["readelf", "--program-headers", self.python], text=True)
        loader = re.search(r"interpreter: (.*)\]", headers)[1]
        ran = self.run_code(
            f"""
            name = "libcudnn.so.{CUDNN_MAJOR}"
            try:
                ctypes.CDLL(name)
            except OSError:
                print("not found")
            loaded = cuload.preload("cudnn", cuda={CUDA_MAJOR})
            cudnn = ctypes.CDLL(name)
            print(loaded.found_via, loaded.version, cudnn.cudnnGetVersion())
            # This one is in a part that cuDNN loads late, and aborts without.
            print(cudnn.cudnnCreateConvolutionDescriptor(ctypes.byref(ctypes.c_void_p())))
            print(os.path.exists(loaded.path), cuload.preload("cudnn") == loaded)
            print("LD_LIBRARY_PATH" in os.environ)
            """,
            launcher=[loader, "--inhibit-cache"],
        )
        self.assertEqual(
            ran.stdout.splitlines(),
            ["not found", f"pip {CUDNN_VERSION} {CUDNN_NUMBER}", "0", "True True", "False"],
        )

    def test_a_broken_copy_raises_its_finding_and_a_repair_is_seen(self):
        folder = self.add_cudnn_wheels()
        part = next(folder.glob(f"libcudnn_ops*.so.{CUDNN_MAJOR}"))
        library = folder / f"libcudnn.so.{CUDNN_MAJOR}"
        # A link would lead cuload to the whole set.
        contents = library.read_bytes()
        library.unlink()
        library.write_bytes(contents)
        part.rename(self.root / "part")
        self.environment["CULOAD_CUDNN_DIR"] = str(folder)
        ran = self.run_code(f"""
            import pickle
            try:
                cuload.preload("cudnn", cuda="{CUDA_MAJOR}")
            except cuload.PreconditionNotMetError as raised:
                error = pickle.loads(pickle.dumps(raised))
            print(error.finding.code, error.finding.library, error.absent)
            print(str(error).splitlines()[0], error.finding.fixes[0].summary in str(error))
            os.rename("part", {str(part)!r})
            print(cuload.preload("cudnn", cuda={CUDA_MAJOR}).version)
            """)
        self.assertEqual(
            ran.stdout.splitlines(),
            [
                "sublibrary-missing cudnn False",
                "Cannot load cudnn shared library. True",
                CUDNN_VERSION,
            ],
        )

    def test_an_uncaught_error_reads_as_in_cpp(self):
        self.environment["CULOAD_CUDNN_DIR"] = str(self.root)
        ran = self.run_program(self.python, "-c", "import cuload; cuload.preload('cudnn')")
        self.assertIn("\ncuload.PreconditionNotMetError: Cannot load cudnn shared", ran.stderr)

    def test_bad_arguments_are_named(self):
        for arguments, expected in [
            ("'cudn'", "ValueError: .*cudn"),
            ("''", "ValueError: "),
            ("'cudnn\\0'", "ValueError: .*null"),
            ("'cudnn', cuda='twelve'", "ValueError: .*twelve"),
            ("'cudnn', cuda=12.1", "TypeError: cuda must be"),
            ("['cudnn']", "TypeError: library must be"),
        ]:
            with self.subTest(arguments):
                code = f"import cuload; cuload.preload({arguments})"
                self.assertRegex(self.run_program(self.python, "-c", code).stderr, expected)
