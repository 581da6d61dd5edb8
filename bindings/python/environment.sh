# shellcheck shell=bash
# The environment in which the Python package is built, linted and tested. Source common.sh first.
: "${root:?}"
python=$root/build/python/bin/python

# need_python_with FOLDER SPEC...: the same with more packages, in build/FOLDER. It sets $python.
need_python_with() {
  need_conda "$@" python=3.12 pip python-build nanobind=2.12.0 scikit-build-core=1.1.1 numpy trimesh \
    dask-core=2026.8.0 distributed=2026.8.0
  python=$root/build/$1/bin/python
}

need_python() {
  need_python_with python
}

# Installs the package for $python, on the libraries and the command that are in build/ already.
install_package() {
  cmake --install "$root/build" --prefix "$root/build/prefix" >/dev/null
  "$python" -m pip install --quiet --no-build-isolation --no-deps --no-index --root-user-action=ignore \
    -C cmake.define.TRILACE_PREFIX="$root/build/prefix" -C build-dir="${python%/bin/*}/module" "$root" >&2
}
