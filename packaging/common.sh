# shellcheck shell=bash
# shellcheck disable=SC2034
# What packaging/build and packaging/test share. Source it.

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"

work=$root/build/package
dist=$root/build/dist
sysroot=$work/toolchain/x86_64-conda-linux-gnu/sysroot
version=$(sed -n 's/^project(cuload VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")

single_file=$dist/run_check-$version-linux-x86_64
tarball=$dist/cuload-$version-linux-x86_64.tar.gz
deb=$dist/cuload_${version}_amd64.deb
linux_wheel=$dist/cuload-$version-py3-none-manylinux2014_x86_64.whl
zip=$dist/cuload-$version-windows-x86_64.zip
windows_wheel=$dist/cuload-$version-py3-none-win_amd64.whl

fail() {
  say "$*"
  exit 1
}

# Usage: run_steps "ALL STEPS" [CHOSEN STEP...]. Each step is the function step_NAME.
run_steps() {
  local all step
  read -ra all <<<"$1"
  shift
  for step in "$@"; do
    if [[ " ${all[*]} " != *" $step "* ]]; then
      say "'$step' is not one of: ${all[*]}"
      exit 2
    fi
  done
  for step in "${@:-${all[@]}}"; do
    say "$step"
    "step_${step//-/_}"
  done
}
