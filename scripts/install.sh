#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu: the packages that build cukiln and, where no CUDA
# toolkit is found, NVIDIA's wheels into .toolkit/. Each argument adds a set:
#   --tests   the test libraries         --wheels  each CUDA that CI tests, into .toolkit/versions
#   --checks  sanitizers, lint and docs  --newest  the newest CUDA there too, afresh
#   --bench   the benchmarks' peers      --python  what builds and tests the Python package
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(g++ cmake ninja-build libfmt-dev libxxhash-dev libzstd-dev liblz4-dev
          rapidjson-dev libcli11-dev nlohmann-json3-dev)
versions=()
for set in "$@"; do
  case $set in
    --tests) packages+=(libgtest-dev libgmock-dev librapidcheck-dev libdlpack-dev python3
                        libopenmpi-dev openmpi-bin) ;;
    --checks) packages+=(git clang-16 libclang-rt-16-dev clang-format-22 clang-tidy-22
                         doxygen pkg-config dpkg-dev file python3-pip python3-dev) ;;
    --bench) packages+=(ocl-icd-opencl-dev pocl-opencl-icd oclgrind libopenblas-dev python3-pip) ;;
    --wheels) versions+=(12.0 12.4 12.6 12.9 13.0 13.5) packages+=(libglm-dev libeigen3-dev) ;;
    --newest) versions+=(newest) && rm -rf .toolkit/versions/newest ;;
    --python) packages+=(git python3-pip python3-venv python3-dev) ;;
    *) echo "install.sh: $set is none of --tests, --checks, --bench, --wheels, --newest and --python" >&2
       exit 2 ;;
  esac
done

has_toolkit() {
  [[ -n ${CUKILN_TOOLKIT:-} ]] && return
  local folder
  for folder in "${CUDA_HOME:-/none}" "${CUDA_PATH:-/none}" "${CONDA_PREFIX:-/none}" /opt/cuda \
                /usr/local/cuda* /usr; do
    compgen -G "$folder/lib*/libnvrtc.so.1[2-9]*" >/dev/null && return
    compgen -G "$folder/lib/*-linux-gnu/libnvrtc.so.1[2-9]*" >/dev/null && return
  done
  return 1
}

own= python=
if ! has_toolkit; then
  # A driver runs only the machine code of its own major version and earlier ones.
  if [[ $(nvidia-smi 2>/dev/null) == *"CUDA Version: 12"* ]]; then own=12.9; else own=13.0; fi
fi
[[ -z $own && ${#versions[@]} == 0 ]] || packages+=(python3-pip)

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
    missing+=("$package")
done
if ((${#missing[@]})); then
  if ! command -v apt-get >/dev/null; then
    echo "install.sh: without apt-get, install the like of these yourself: ${missing[*]}" >&2
  else
    echo "Installing ${missing[*]}"
    as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
  fi
fi

# cukiln loads libraries from .toolkit/ only if no one else can write there.
umask 022

# Installs wheels into .toolkit/$1. The folder appears only when it is whole.
install_wheels() {
  local folder=.toolkit/$1
  shift
  [[ -d $folder ]] && return
  echo "Installing wheels into $folder"
  rm -rf .toolkit/partial
  PIP_ROOT_USER_ACTION=ignore \
    "${python:-python3}" -m pip install --quiet --disable-pip-version-check --target .toolkit/partial "$@"
  mkdir -p "${folder%/*}"
  mv .toolkit/partial "$folder"
}

# Installs CUDA $2 into .toolkit/$1.
install_cuda() {
  local parts=nvrtc,nvjitlink,cudart,cccl,nvcc
  case $2 in
    12.0) install_wheels "$1" "cuda-toolkit[$parts]==12.0.1" ;;
    12.4) install_wheels "$1" "cuda-toolkit[$parts]==12.4.1" ;;
    12.6) install_wheels "$1" "cuda-toolkit[$parts]==12.6.3" ;;
    12.9) install_wheels "$1" "cuda-toolkit[$parts]==12.9.1" ;;
    13.0) install_wheels "$1" "cuda-toolkit[$parts,crt,nvvm]==13.0.2" ;;
    13.5) install_wheels "$1" --no-deps nvidia-{cuda-nvrtc,nvjitlink,cuda-crt,nvvm}==13.5.79 \
            nvidia-cuda-{nvcc==13.5.37,runtime==13.5.76,cccl==13.3.5.0.6} ;;
    newest) install_wheels "$1" --no-deps nvidia-{nvjitlink,nvvm} \
              nvidia-cuda-{nvrtc,crt,nvcc,runtime,cccl} ;;
  esac
}

[[ -z $own ]] || install_cuda "cuda${own%.*}" "$own"
for version in "${versions[@]}"; do install_cuda "versions/$version" "$version"; done
if [[ " $* " == *" --wheels "* ]]; then
  # Kernels that others wrote, for tests/outside.
  install_wheels outside --no-deps nvidia-cutlass==4.2.0.0 triton==3.6.0 numpy==2.2.6
fi
if [[ " $* " == *" --bench "* ]]; then
  install_wheels nvcomp --no-deps nvidia-libnvcomp-cu12==6.0.0.12
fi
if [[ " $* " == *" --checks "* || " $* " == *" --python "* ]]; then
  install_wheels python ruff==0.14.0 mypy==1.18.2
  install_wheels packaging nanobind==2.15.0 scikit-build-core==1.2.1
fi
if [[ " $* " == *" --checks "* ]]; then
  # The current headers of DLPack and NVTX, from their makers.
  install_wheels headers --no-deps apache-tvm-ffi==0.1.2 nvidia-nvtx==13.0.85
fi
if [[ " $* " == *" --python "* && -z ${CUKILN_PYTHON:-} ]]; then
  # A Python with PyTorch. PyPI's comes with gigabytes of CUDA, and conda-forge has one without.
  python=.toolkit/torch/bin/python
  if [[ ! -f .toolkit/torch/whole ]]; then
    echo "Installing PyTorch into .toolkit/torch"
    rm -rf .toolkit/torch .toolkit/pytest
    if command -v micromamba >/dev/null; then
      micromamba create --yes --quiet --prefix "$PWD/.toolkit/torch" --channel conda-forge \
        python=3.11 pip 'pytorch=2.13.0=cpu*' numpy=2.4.6
    else
      python3 -m venv .toolkit/torch
      $python -m pip install --quiet --disable-pip-version-check torch==2.13.0 numpy==2.4.6
    fi
    touch .toolkit/torch/whole
  fi
  install_wheels pytest --no-compile pytest==9.0.2 tqdm==4.67.1 jax==0.10.2 numpy==2.4.6
  # The clients of `cukiln exec`. They take NumPy and NVRTC from elsewhere.
  install_wheels clients --no-deps cuda-{bindings==13.5.1,core==1.3.1,pathfinder==1.10.2} \
    numba-cuda==0.30.4 numba==0.68.1 llvmlite==0.50.0 triton==3.6.0
fi
