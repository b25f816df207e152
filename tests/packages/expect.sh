# shellcheck shell=bash
# The assertions of packaging/test and scripts/test-aarch64.

# Usage: expect WHAT EXPECTED FOUND
expect() {
  if [[ $3 != "$2" ]]; then
    printf 'FAILED: %s\n  expected: %s\n  found:    %s\n' "$@" >&2
    exit 1
  fi
  echo "  ok: $1"
}

# Usage: defined CUDA_FOLDER HEADER MACRO
defined() {
  echo $(($(printf '#include <%s>\n%s' "$2" "$3" | cc -E -P -I "$1/include" - | tail -n 1)))
}

cudnn_number() { defined "$1" cudnn_version.h CUDNN_VERSION; }

cudnn_release() {
  local part
  for part in MAJOR MINOR PATCHLEVEL; do defined "$1" cudnn_version.h "CUDNN_$part"; done | paste -sd .
}

# Usage: report JQ_FILTER RUN_CHECK [ARGUMENT...]. The report says how it ended, so the status is not needed.
report() { { "${@:2}" --format json || true; } | jq --raw-output "$1"; }

# Usage: expect_main_job CUDA_FOLDER RUN_CHECK...
expect_main_job() {
  # cudart's minor is known only once a child has opened it and asked.
  local filter='.libraries | INDEX(.name) | "\(.cudart.version) \(.cudnn.version)"' runtime
  runtime=$(defined "$1" cuda_runtime_api.h CUDART_VERSION)
  "${@:2}" --gpus 0 >report.txt || expect "run_check passes" "" "$(cat report.txt)"
  expect "run_check opens the real libraries" "$((runtime / 1000)).$((runtime % 1000 / 10)) $(cudnn_release "$1")" \
    "$(report "$filter" "${@:2}" --gpus 0)"
}

# Usage: expect_python_job CUDA_FOLDER PYTHON
expect_python_job() {
  expect "preload and run_check work in $("$2" --version)" "$(cudnn_number "$1") True" "$("$2" -c '
import ctypes, cuload, sys
cuda = int(sys.argv[1]) // 1000
major = cuload.preload("cudnn", cuda).version.split(".")[0]
report = cuload.run_check(need="cudnn", cuda=cuda, gpus=0, quiet=True)
print(ctypes.CDLL(f"libcudnn.so.{major}").cudnnGetVersion(), report.ok)' "$(defined "$1" cuda.h CUDA_VERSION)")"
}
