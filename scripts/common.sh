# shellcheck shell=bash
# Shared by the scripts. Everything but a script's own result goes to stderr.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034
build_packages=(g++ cmake ninja-build libcli11-dev libfast-float-dev libfmt-dev nlohmann-json3-dev
  libdraco-dev libopenctm-dev libhwy-dev libxxhash-dev libpng-dev libjpeg-dev
  libarchive-dev libzstd-dev libutfcpp-dev)
# shellcheck disable=SC2034
wasm_packages=(clang-19 lld-19 llvm-19 wasi-libc libc++-19-dev-wasm32 libc++abi-19-dev-wasm32
  libclang-rt-19-dev-wasm32)
# shellcheck disable=SC2034
test_packages=(libgmock-dev libgtest-dev librapidcheck-dev libtinyobjloader-dev pkg-config python3
  groff-base mame-tools)

# apt_get ARGUMENT...: as root, and with no questions.
apt_get() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -y -qq "$@" >&2
}

# homebrew_name DEBIAN_NAME: nothing for what macOS has already, or what is optional and not there.
homebrew_name() {
  case $1 in
    cmake) echo cmake ;;
    ninja-build) echo ninja ;;
    libcli11-dev) echo cli11 ;;
    libfast-float-dev) echo fast_float ;;
    libhwy-dev) echo highway ;;
    libjpeg-dev) echo jpeg-turbo ;;
    libutfcpp-dev) echo utf8cpp ;;
    nlohmann-json3-dev) echo nlohmann-json ;;
    libarchive-dev | libpng-dev) echo "${1%-dev}" ;;
    libdraco-dev | libfmt-dev | libxxhash-dev | libzstd-dev) echo "${1%-dev}" | cut -c4- ;;
  esac
}

need_homebrew_packages() {
  local package name
  for package in "$@"; do
    name=$(homebrew_name "$package")
    [[ -z $name ]] || brew list "$name" &>/dev/null || brew install "$name" >&2
  done
  # Homebrew keeps it out of its prefix.
  CMAKE_PREFIX_PATH=$(brew --prefix)/opt/libarchive${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  export CMAKE_PREFIX_PATH
}

# need_packages NAME...: installs the Debian packages that are missing, or Homebrew's for them.
need_packages() {
  if [[ $(uname) == Darwin ]] && command -v brew >/dev/null; then
    need_homebrew_packages "$@"
    return
  elif ! command -v apt-get >/dev/null; then
    echo "No apt-get here. If this fails, install your system's packages for: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  apt_get update
  apt_get install --no-install-recommends "${missing[@]}"
}

# need_conda FOLDER SPEC...: installs conda-forge packages in build/FOLDER.
need_conda() {
  local prefix=$root/build/$1
  shift
  [[ $(cat "$prefix/.specs" 2>/dev/null) == "$*" ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba, to install from conda-forge: $*" >&2
    exit 1
  fi
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" -c conda-forge "$@" >&2
  echo "$*" >"$prefix/.specs"
}

# need_unpacked FOLDER NAME...: unpacks Debian's packages in build/FOLDER, without what they need.
need_unpacked() (
  local folder=$root/build/$1 package
  shift
  [[ $(cat "$folder/.specs" 2>/dev/null) == "$*" ]] && return
  mkdir -p "$folder"
  cd "$folder"
  apt_get update
  apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@" >&2
  for package in *.deb; do dpkg-deb -x "$package" . && rm "$package"; done
  echo "$*" >.specs
)

# need_sources NAME...: unpacks Debian's source packages as build/sources/NAME, in the version of
# the installed library where the archive still has that. The system's own lists stay as they are.
need_sources() (
  local folder=$root/build/sources name version
  [[ $(cat "$folder/.specs" 2>/dev/null) == "$*" ]] && return
  need_packages dpkg-dev
  rm -rf "$folder"
  mkdir -p "$folder"/apt/lists/partial
  cd "$folder/apt"
  # shellcheck disable=SC2016
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Created-By: Packages' | grep " $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)[ -]" |
    awk '!seen[$0]++' >sources.list
  local private=(-qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)")
  apt-get "${private[@]}" update >&2
  for name in "$@"; do
    version=$(dpkg-query -W -f '${source:Package} ${source:Version}\n' | sed -n "s/^$name //p" | tail -1)
    [[ $(apt-cache "${private[@]}" madison "$name") == *"| $version |"* ]] || version=
    apt-get "${private[@]}" source --download-only "$name${version:+=$version}" >&2
    dpkg-source -q -x "$name"_*.dsc "$folder/$name" >&2
  done
  rm -rf "$folder/apt"
  echo "$*" >"$folder/.specs"
)

# What cmake/cross compiles from Debian's sources, and the packages whose headers it includes.
cross_sources=(zlib libpng1.6 libjpeg-turbo draco libzstd xz-utils bzip2 lz4 libarchive openctm)
cross_headers=(libcli11-dev libfast-float-dev libfmt-dev libhwy-dev libutfcpp-dev libxxhash-dev
  nlohmann-json3-dev)

need_cross_libraries() {
  need_packages cmake ninja-build "${cross_headers[@]}"
  need_sources "${cross_sources[@]}"
}

# build_with_emscripten TARGET...: of src/wasm/verbs, in build/verbs.
build_with_emscripten() {
  need_cross_libraries
  need_conda emscripten emscripten=4.0.9
  local PATH=$PATH:$root/build/emscripten/bin
  # Flags in the environment are meant for this machine's compiler.
  local -x CFLAGS='' CXXFLAGS='' LDFLAGS=''
  [[ -f $root/build/verbs/build.ninja ]] ||
    emcmake cmake -S "$root/src/wasm/verbs" -B "$root/build/verbs" -G Ninja --log-level=WARNING \
      -DEMSCRIPTEN_SYSTEM_PROCESSOR=wasm32 -DCMAKE_BUILD_TYPE=Release \
      -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -DNDEBUG" -DTRILACE_SOURCES="$root/build/sources" >&2
  cmake --build "$root/build/verbs" --target "$@" >&2
}

# build_with_wasi TARGET...: of src/wasm, in build/wasm.
build_with_wasi() {
  need_packages cmake ninja-build libhwy-dev libxxhash-dev "${wasm_packages[@]}"
  [[ -f $root/build/wasm/build.ninja ]] ||
    CXXFLAGS='' LDFLAGS='' cmake -S "$root/src/wasm" -B "$root/build/wasm" -G Ninja \
      --log-level=WARNING --toolchain "$root/cmake/wasi.cmake" -DCMAKE_BUILD_TYPE=Release >&2
  cmake --build "$root/build/wasm" --target "$@" >&2
}

# Builds the viewer's page where its tools can be installed. All else works without it.
build_page_if_possible() {
  if command -v micromamba >/dev/null && command -v apt-get >/dev/null; then
    "$root/scripts/build-page"
  else
    echo "The viewer's page is not built: that needs Debian and micromamba." >&2
  fi
}

# Puts it on the path. Debian 12's is too old for names that are not ASCII.
need_mingw() {
  need_conda mingw gxx_impl_win-64=14.3.0
  PATH=$root/build/mingw/bin:$PATH
}

# cross_build FOLDER TOOLCHAIN [CMAKE_ARGUMENT...]: leaves the command in build/FOLDER/bin.
cross_build() {
  need_cross_libraries
  build_page_if_possible
  cmake -S "$root/cmake/cross" -B "$root/build/$1" -G Ninja --log-level=WARNING \
    --toolchain "$root/cmake/$2.cmake" -DCMAKE_BUILD_TYPE="${CMAKE_BUILD_TYPE:-Release}" \
    -DTRILACE_SOURCES="$root/build/sources" "${@:3}" >&2
  cmake --build "$root/build/$1" >&2
}

need_peers() {
  need_packages "${build_packages[@]}" libbullet-dev libtinyobjloader-dev libzstd-dev \
    libegl-dev libgl-dev libopengl-dev
  need_conda peers meshoptimizer=1.0.1 assimp=6.0.5 embree=4.4.1 draco=1.5.7
}

need_node() {
  command -v node >/dev/null || need_packages nodejs
  command -v npm >/dev/null || need_packages npm
}

# need_npm FOLDER: installs what the folder's package-lock.json names.
need_npm() {
  need_node
  [[ $root/$1/node_modules/.package-lock.json -nt $root/$1/package-lock.json ]] ||
    npm ci --prefix "$root/$1" --no-audit --no-fund --loglevel=error >&2
}

need_browser() {
  command -v chromium >/dev/null || need_packages chromium
  need_packages firefox-esr xvfb xauth libgl1-mesa-dri libegl1 libgl1
  need_npm tests/view
}

# Makes $work, which is removed at the end.
make_work_folder() {
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
}

# configure PRESET [CMAKE_ARGUMENT...]
configure() {
  cmake -S "$root" --log-level=WARNING --preset "$@" >/dev/null
}

# build PRESET [TARGET...]
build() {
  (cd "$root" && cmake --build --preset "$1" ${2:+--target} "${@:2}" >&2)
}

# check_fingerprint COMMAND...: another build of tests/portability must print what this one's does.
check_fingerprint() {
  local expected=$root/build/fingerprint.txt
  need_packages "${build_packages[@]}" "${test_packages[@]}"
  configure release -DTRILACE_TESTS=ON
  build release fingerprint
  if [[ ! $expected -nt $root/build/fingerprint ]]; then
    "$root/build/fingerprint" >"$expected.new"
    mv "$expected.new" "$expected"
  fi
  "$@" | diff --strip-trailing-cr "$expected" -
  echo "${*: -1} gives the same $(wc -l <"$expected") results as this machine."
}

# run_steps PREFIX 'NAME...' [NAME [ARGUMENT...]]: calls the function PREFIX_NAME, or each of them.
run_steps() {
  local name
  if [[ $# -gt 2 && " $2 " != *" $3 "* ]]; then
    echo "${0##*/} takes one of: $2" >&2
    exit 2
  fi
  for name in ${3:-$2}; do
    "$1_$name" "${@:4}"
    echo "${0##*/}: $name: done" >&2
  done
}
