"""cuload.explain, on real exceptions and on text."""

from support import InEnvironment


class Explain(InEnvironment):
    def test_a_real_exception_is_held_against_this_machine(self):
        ran = self.run_code("""
            try:
                ctypes.CDLL("libnvinfer.so.5")
            except OSError as error:
                answer = cuload.explain(error)
            assert answer.shown_here and answer.log.files == ["libnvinfer.so.5"], dict(answer)
            assert answer.cause == answer.report.findings[0].code
            assert "TensorRT 5" in answer.report.findings[0].summary
        """)
        self.assertIn("The log says: OSError: libnvinfer.so.5", ran.stdout)

    def test_the_exception_that_caused_it_is_read_too(self):
        self.run_code("""
            error = RuntimeError("the model could not start")
            error.__cause__ = AssertionError("Torch not compiled with CUDA enabled")
            assert cuload.explain(error, quiet=True).cause == "cpu-only-build"
        """)

    def test_text_from_another_machine(self):
        ran = self.run_code("""
            text = "nvcc fatal : Unsupported gpu architecture 'compute_120'"
            for log in (text, text.encode("utf-16")):
                answer = cuload.explain(log, log_only=True, quiet=True)
                assert answer.cause == "compiler-mismatch" and "###" in str(answer)
        """)
        self.assertEqual(ran.stdout, "")

    def test_what_it_cannot_explain_raises(self):
        self.run_code("""
            for error, kind in ((KeyError("x"), ValueError), (3, TypeError)):
                try:
                    cuload.explain(error)
                except kind:
                    continue
                raise AssertionError(error)
        """)
