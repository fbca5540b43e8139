# shellcheck shell=bash
# Shared by the scripts: installing what is missing, and building. Messages go to standard error,
# so that a script's output is the launcher's alone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { echo "$*" >&2; }

# have_header HEADER: whether the compiler finds it, in a conda environment too.
have_header() {
  echo "#if !__has_include(<$1>)
#error
#endif" | "${CXX:-c++}" ${CONDA_PREFIX:+-I "$CONDA_PREFIX/include"} -E -x c++ - >/dev/null 2>&1
}

# missing_packages PACKAGE=NEED...: prints the Debian packages whose need, a program or a header
# (alternatives between |), is not met.
missing_packages() {
  local entry need needs
  for entry in "$@"; do
    IFS='|' read -ra needs <<<"${entry#*=}"
    for need in "${needs[@]}"; do
      if [[ $need == */* || $need == *.h ]]; then have_header "$need"; else command -v "$need" >/dev/null; fi && continue 2
    done
    echo "${entry%%=*}"
  done
}

# install_missing PACKAGE=NEED...: fails if something is missing and apt cannot be used.
install_missing() {
  local packages as_root=()
  mapfile -t packages < <(missing_packages "$@")
  ((${#packages[@]} > 0)) || return 0
  if ((EUID != 0)) && command -v sudo >/dev/null && { sudo -n true 2>/dev/null || [[ -t 0 ]]; }; then
    as_root=(sudo)
  fi
  if command -v apt-get >/dev/null && ((EUID == 0 || ${#as_root[@]} > 0)); then
    say "Installing with apt: ${packages[*]}"
    "${as_root[@]}" apt-get update -qq >&2 &&
      "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${packages[@]}" >&2 && return 0
  fi
  say "Missing, by their Debian names: ${packages[*]}"
  say "Without root: conda env create -f '$root/environment.yml' && conda activate cotenant"
  return 1
}

install_build_tools() {
  install_missing "g++=${CXX:-c++}" cmake=cmake ninja-build=ninja 'pkgconf=pkgconf|pkg-config'
  install_missing libboost-dev=boost/interprocess/mapped_region.hpp libcli11-dev=CLI/CLI.hpp \
    libfmt-dev=fmt/format.h nlohmann-json3-dev=nlohmann/json.hpp libtomlplusplus-dev=toml++/toml.h \
    'catch2=catch2/catch.hpp|catch2/catch_all.hpp' libre2-dev=re2/re2.h
  install_missing libcurl4-openssl-dev=curl/curl.h || say "Servers cannot be loaded without it."
  install_missing prometheus-cpp-dev=prometheus/exposer.h || say "Metrics cannot be served without it."
  install_nvml_header
}

# Some CUDA toolkits lack nvml.h, without which NVIDIA's GPUs cannot be watched from outside.
install_nvml_header() {
  local nvcc folder=${XDG_CACHE_HOME:-$HOME/.cache}/cotenant/nvml
  nvcc=$(PATH=$PATH:/usr/local/cuda/bin command -v nvcc) || return 0
  [[ -f ${nvcc%/*}/../include/nvml.h || -d $folder/targets ]] && return 0
  command -v micromamba >/dev/null || return 0
  say "Installing with micromamba, in $folder: cuda-nvml-dev"
  micromamba create -q -y --no-deps -p "$folder" -c conda-forge cuda-nvml-dev >&2 || true
}

# Puts conda-forge's CPU build on the PATH, and none of the other programs that come with it.
install_llama_server() {
  local folder=${XDG_CACHE_HOME:-$HOME/.cache}/cotenant/llama
  command -v llama-server >/dev/null && return 0
  if [[ ! -x $folder/bin/llama-server ]]; then
    say "Installing with micromamba, in $folder: llama.cpp"
    micromamba create -q -y -p "$folder" -c conda-forge 'llama.cpp=*=cpu*' >&2
  fi
  mkdir -p "$folder/server-only"
  ln -sf ../bin/llama-server "$folder/server-only/"
  PATH=$PATH:$folder/server-only
}

# The programs that check what `launcher export` writes.
install_schedulers() {
  local folder=${XDG_CACHE_HOME:-$HOME/.cache}/cotenant/schedulers
  local packages=(docker-compose kubernetes-client kubernetes-server etcd)
  PATH=$PATH:/usr/sbin install_missing systemd=systemd-analyze slurmctld=slurmctld slurmd=slurmd \
    slurm-client=sbatch munge=munged
  if [[ ! -x $folder/bin/kube-apiserver ]]; then
    say "Installing with micromamba, in $folder: ${packages[*]}"
    micromamba create -q -y -p "$folder" -c conda-forge "${packages[@]}" >&2
  fi
  PATH=$PATH:$folder/bin
}

install_lint_tools() {
  install_missing clang-format-19=clang-format-19 shellcheck=shellcheck git=git jq=jq
}

# configure PRESET: quietly, unless it fails.
configure() {
  local log
  log=$(cmake -S "$root" --preset "$1" 2>&1) || { say "$log"; return 1; }
  grep -E 'not be built|Back ends' <<<"$log" >&2
}
