# shellcheck shell=bash
# Unpacks the real ROCm libraries and PyTorch builds that the tests run on, all inside the build folder.

source scripts/lib/debian-suite.sh
source scripts/lib/windows.sh

test_bed=$PWD/build/test-bed

unpack_debian_packages() {
  local folder=$test_bed/$1 downloads archive
  shift
  [[ -e $folder/.complete ]] && return
  say "Unpacking into $folder: $*"
  refresh_package_lists
  mkdir -p "$folder"
  downloads=$(mktemp -d)
  chmod 777 "$downloads" # apt downloads as its own user.
  (cd "$downloads" && apt-get download -qq "$@" >&2)
  for archive in "$downloads"/*.deb; do dpkg-deb --extract "$archive" "$folder"; done
  rm -r "$downloads"
  touch "$folder/.complete"
}

unpack_npm_package() {
  local folder=$test_bed/$1
  [[ -e $folder/.complete ]] && return
  command -v npm >/dev/null || install_packages npm
  say "Unpacking into $folder: $2"
  mkdir -p "$folder"
  (cd "$folder" && tar --extract --strip-components=1 --file "$(npm pack --silent "$2")" && chmod -R u+x . && rm ./*.tgz)
  touch "$folder/.complete"
}

create_conda_prefix() {
  local folder=$test_bed/$1
  shift
  [[ -e $folder/.complete ]] && return
  say "Installing from conda-forge into $folder: $*"
  rm -rf "$folder"
  micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2
  touch "$folder/.complete"
}

# The portable binary links this distribution's static libraries, and those of later ones need a later glibc.
can_build_packages() {
  command -v micromamba >/dev/null && [[ $(uname -m) == x86_64 ]] && grep -qx VERSION_CODENAME=bookworm /etc/os-release
}

# The unit tests compile GPU code, and check rocmcheck's declarations against ROCm's headers.
prepare_unit_tests() {
  choose_llvm
  # shellcheck disable=SC2154  # Set by packages.sh.
  install_packages "${build_packages[@]}" libgtest-dev libgmock-dev librapidcheck-dev libdrm-dev "clang-$llvm" \
    "clang-tools-$llvm" "lld-$llvm" "llvm-$llvm"
  unpack_debian_packages rocm-debian libamdhip64-5 libhsa-runtime64-1 libhsakmt1 libamd-comgr2 libhiprtc-builtins5 \
    librocm-smi64-1 rocm-device-libs rocminfo hipcc libamdhip64-dev libhsa-runtime-dev librocm-smi-dev
  unpack_debian_suite "$test_bed/rocm-trixie" trixie libamdhip64-5 librocm-smi64-1 libamd-smi-dev
}

prepare_linters() {
  choose_llvm
  install_packages git shellcheck "clang-format-$llvm" "clang-tidy-$llvm"
  create_conda_prefix linters ruff=0.16 mypy=2.3
}

prepare_test_bed() {
  prepare_unit_tests
  install_packages libtorch-dev python3-torch libopenblas0-openmp libdrm-amdgpu1 libllvm15 libnuma1 libelf1 pci.ids \
    patchelf fish zsh curl time dataset-fashion-mnist python3-pytest python3-pytest-xdist python3-msgpack \
    "libclang-rt-$llvm-dev"
  install_packages binutils-mingw-w64-x86-64 # For the resources of DLLs.
  # What reads rocmcheck's reports.
  install_packages python3-jsonschema python3-junitparser python3-prometheus-client python3-selenium \
    chromium chromium-driver cmark-gfm fonts-dejavu-core
  # What builds and serves images. The registry is unpacked, since its package would start a service.
  install_packages buildah skopeo umoci zstd
  unpack_debian_packages registry docker-registry
  # What checks the packages, and what runs the cluster recipes. Slurm is unpacked for the same reason.
  install_packages lintian debootstrap man-db git python3-venv python3-yaml python3-pexpect iproute2 liblua5.1-0
  unpack_debian_packages slurm slurmctld slurmd slurm-client slurm-wlm-basic-plugins libmunge2
  unpack_debian_packages prometheus prometheus
  # What fixes are applied with, and what stops them at each system call.
  install_packages passwd sudo strace
  # What keeps the logs of services, and checks their units.
  install_packages libmicrohttpd12
  unpack_debian_packages journal systemd systemd-journal-remote libsystemd-shared
  unpack_npm_package sarif @microsoft/sarif-multitool-linux@5.7.0
  # The library of amd-smi changes its package's name with each release, and its headers do not.
  unpack_debian_suite "$test_bed/rocm-experimental" "experimental sid" libamdhip64-7 libhiprtc7 librocm-smi64-7 \
    libamd-smi-dev
  unpack_debian_suite "$test_bed/rocm-trixie-blas" trixie librocblas0
  unpack_debian_suite "$test_bed/rocm-experimental-blas" "experimental sid" librocblas5 libhiprtc7

  if command -v micromamba >/dev/null; then
    create_conda_prefix rocm-conda hip-runtime-amd=6.3.3 rocr-runtime=6.3.3
    create_conda_prefix smi-conda rocm-smi=7.0.2
    create_conda_prefix torch-conda pytorch-cpu=2.14.1 transformers=5.9 pillow
    # No build of it is for this PyTorch, but its Python code is all that the tests use.
    create_conda_prefix torchvision --no-deps "torchvision=0.28.0=cpu_py311*"
    create_conda_prefix installers python=3.12 uv=0.12 poetry=2.5 pixi=0.69 pipx=1.10
    create_conda_prefix ggml "ollama=0.24=cpu*" "llama.cpp=9222=cpu*"
    create_conda_prefix kubernetes kubernetes-server=1.34 etcd=3.4
    create_conda_prefix actionlint actionlint=1.7
  elif [[ -n ${CI:-} ]]; then
    say "CI needs micromamba, for the tests on ROCm 6.3 and PyTorch 2.14."
    return 1
  else
    say "No micromamba: the tests on ROCm 5.7 and later, PyTorch 2.14, Kubernetes and the packages will be skipped."
  fi
}
