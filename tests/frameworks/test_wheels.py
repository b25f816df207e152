"""run_check against the frameworks' real wheels. The judge is the framework's own loading."""

import json
import os
import unittest

from environments import Environment

NOT_THERE = {"library-not-installed", "wrong-major-version", "built-for-other-cuda"}


class WheelTest(unittest.TestCase):
    def assert_passes(self, report):
        alarms = [each for each in report["findings"] if each["severity"] != "note"]
        self.assertEqual(alarms, [], json.dumps(alarms, indent=2))
        self.assertEqual(report["status"], "pass")

    def assert_predicts(self, report, script, libraries):
        """The script has mapped the very files that the report names, and no second copy."""
        self.assertTrue(script.succeeded, script.errors)
        paths = {each["name"]: each["path"] for each in report["libraries"]}
        for name in libraries:
            copies = {
                path
                for path in script.mapped
                if os.path.basename(path).lower().startswith(f"lib{name}.so")
            }
            self.assertEqual(copies, {os.path.realpath(paths[name])}, name)

    def assert_cured(self, environment, source, libraries, *, leaves_log=True):
        """The script fails, run_check says why, and after the printed fixes the script works."""
        environment.remove_nvidia_wheels()
        broken = environment.script(source)
        if broken.succeeded:
            self.skipTest("the system already has the libraries that this test must do without")
        report = environment.run_check()
        self.assertEqual(report["status"], "fail")
        self.assertIn(report["findings"][0]["code"], NOT_THERE)
        blamed = {
            library
            for finding in report["findings"]
            for library in (finding["library"], *finding["also_affects"])
        }
        self.assertLessEqual(set(libraries), blamed)
        if leaves_log:
            with self.subTest("the framework's own error is understood"):
                explained = environment.run_check("explain", "--log", "-", stdin=broken.errors)
                self.assertTrue(explained["shown_here"], broken.errors)

        environment.apply_fixes(report)
        report = environment.run_check()
        script = environment.script(source)
        self.assert_predicts(report, script, libraries)
        self.assert_passes(report)
        return script

    def assert_no_alarm(self, environment, source, libraries):
        report = environment.run_check()
        self.assert_passes(report)
        named = {each["name"] for each in report["libraries"]}
        self.assertLessEqual(set(libraries), named)
        self.assert_predicts(report, environment.script(source), named)


class Paddle(WheelTest):
    def test_paddle_2_loads_cudnn_8_after_the_fixes(self):
        environment = Environment("paddle", "paddlepaddle-gpu==2.6.2", "setuptools")
        source = (
            "import paddle\n"
            "version = paddle.device.get_cudnn_version()\n"
            "assert version is not None and version // 1000 == 8, version\n"
            "print(version)"
        )
        script = self.assert_cured(environment, source, ["cudnn"], leaves_log=False)
        self.assertGreaterEqual(int(script.printed[0]), 8600)


class Torch(WheelTest):
    def test_a_fresh_install_raises_no_alarm(self):
        self.assert_no_alarm(
            Environment("torch", "torch"), "import torch", ["cudart", "cublas", "cudnn"]
        )


class Jax(WheelTest):
    def test_a_fresh_install_raises_no_alarm(self):
        # The plugin loads the libraries before it finds out whether there is a GPU.
        source = "import jax\njax.devices('cpu')"
        self.assert_no_alarm(
            Environment("jax", "jax[cuda12]"), source, ["cudart", "cublas", "cudnn"]
        )


class Tensorflow(WheelTest):
    def test_it_opens_its_libraries_after_the_fixes(self):
        # Without a GPU it never asks for them, so each is called through TensorFlow's own stub.
        source = """
import ctypes, tensorflow
stubs = ctypes.CDLL(tensorflow.sysconfig.get_lib() + "/libtensorflow_framework.so.2")
assert stubs.cudnnGetVersion() // 10000 == 9
number = ctypes.c_int()
assert stubs.cublasGetProperty(0, ctypes.byref(number)) == 0 and number.value == 12
stubs.cudaRuntimeGetVersion(ctypes.byref(number))
assert stubs.cufftGetVersion(ctypes.byref(number)) == 0
assert stubs.cusparseGetProperty(0, ctypes.byref(number)) == 0
assert stubs.cusolverGetProperty(0, ctypes.byref(number)) == 0
"""
        libraries = ["cudart", "cublas", "cufft", "cusparse", "cusolver", "cudnn"]
        environment = Environment("tensorflow", "tensorflow")
        self.assert_cured(environment, source, libraries, leaves_log=False)


class Onnxruntime(WheelTest):
    def test_the_cuda_provider_loads_after_the_fixes(self):
        # Without a GPU the session falls back to the CPU, after it has loaded the provider.
        source = """
import onnxruntime, onnxruntime.datasets
model = onnxruntime.datasets.get_example("sigmoid.onnx")
onnxruntime.InferenceSession(model, providers=["CUDAExecutionProvider", "CPUExecutionProvider"])
assert "libonnxruntime_providers_cuda.so" in open("/proc/self/maps").read()
"""
        environment = Environment("onnxruntime", "onnxruntime-gpu==1.23.2")
        self.assert_cured(environment, source, ["cudart", "cublaslt", "cufft", "cudnn"])


class Ctranslate2(WheelTest):
    # It opens cuBLAS only once it has a GPU. This asks for the same name, as it would.
    CUBLAS = "import ctypes, ctranslate2\nctypes.CDLL('libcublas.so.12')\n"

    def test_the_newest_finds_cublas_after_the_fixes(self):
        environment = Environment("ctranslate2", "--upgrade", "ctranslate2")
        self.assert_cured(environment, self.CUBLAS, ["cublas"])

    def test_4_4_finds_the_parts_of_cudnn_8_after_the_fixes(self):
        # The wheel has only cuDNN's main file, which aborts where it cannot open a part.
        parts = """
import ctypes, glob, ctranslate2
cudnn = ctypes.CDLL(glob.glob(ctranslate2.__path__[0] + ".libs/libcudnn*")[0])
assert cudnn.cudnnCreateTensorDescriptor(ctypes.byref(ctypes.c_void_p())) == 0
assert cudnn.cudnnCreateConvolutionDescriptor(ctypes.byref(ctypes.c_void_p())) == 0
"""
        environment = Environment("ctranslate2-4.4", "ctranslate2==4.4.0", "setuptools<81")
        script = self.assert_cured(environment, parts + self.CUBLAS, ["cublas"])
        self.assertIn("libcudnn_cnn_infer.so.8", {os.path.basename(each) for each in script.mapped})
