# shellcheck shell=bash
# shellcheck disable=SC2154
# NVIDIA's wheels for the releases that the tests use. Source it after common.sh.

declare -A wheels=(
  [cuda11]='nvidia-cuda-runtime-cu11==11.8.89 nvidia-cuda-nvcc-cu11==11.8.89 nvidia-cublas-cu11==11.11.3.6
            nvidia-cuda-nvrtc-cu11==11.8.89 nvidia-cudnn-cu11==8.9.6.50 nvidia-nccl-cu11==2.21.5 nvidia-nvml-dev-cu11==11.8.86'
  [cuda12]='nvidia-cuda-runtime-cu12==12.9.79 nvidia-cuda-nvcc-cu12==12.9.86 nvidia-cuda-cccl-cu12==12.9.27 nvidia-cublas-cu12==12.9.1.4
            nvidia-cuda-nvrtc-cu12==12.9.86 nvidia-cudnn-cu12==9.10.2.21 nvidia-nccl-cu12==2.27.5 nvidia-nvml-dev-cu12==12.9.79'
  [cuda13]='nvidia-cuda-runtime==13.0.96 nvidia-cuda-crt==13.0.88 nvidia-cuda-nvcc==13.0.88 nvidia-nvvm==13.0.88 nvidia-cuda-cccl==13.0.85
            nvidia-cublas==13.1.0.3 nvidia-cuda-nvrtc==13.0.88 nvidia-cudnn-cu13==9.19.0.56 nvidia-nccl-cu13==2.28.9 nvidia-nvml-dev==13.0.87'
)

# Merges NVIDIA's wheels for one release into build/nvidia/NAME, laid out as a toolkit.
fetch_release() {
  local folder=$root/build/nvidia/$1 list component
  [[ ! -e $folder/complete ]] || return 0
  say "fetching NVIDIA's wheels for $1 into $folder"
  python3 -m pip --version >/dev/null 2>&1 || install_packages python3-pip
  read -rd '' -a list <<<"${wheels[$1]}" || true
  rm -rf "$folder"
  python3 -m pip install --quiet --no-deps --no-compile --only-binary :all: --target "$folder/wheels" "${list[@]}" >&2
  for component in "$folder"/wheels/nvidia/*/; do cp -alf "$component." "$folder"; done
  rm -rf "$folder/wheels"
  touch "$folder/complete"
}
