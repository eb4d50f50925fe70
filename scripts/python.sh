#!/usr/bin/env bash
# Builds the Python wheel, installs it in a clean environment outside the checkout, and tests it.
# Arguments go to pytest. After a first argument `--git`, pip builds all from the last commit's URL.
# CUKILN_PYTHON may name another Python that has pip, pytest and the frameworks, as a GPU's tests need.
set -euo pipefail
cd "$(dirname "$0")/.."
source=$PWD

scripts/install.sh --python
python=${CUKILN_PYTHON:-$source/.toolkit/torch/bin/python}
work=$(mktemp -d)
clean_up() {
  # The wheel's settings must not stay in build/.
  if [[ -f $work/CMakeCache.txt ]]; then
    cp "$work/CMakeCache.txt" "$source/build"
    rm -f "$source/build/.skbuild-info.json"
  fi
  rm -rf "$work"
}
trap clean_up EXIT
export PIP_DISABLE_PIP_VERSION_CHECK=1 CUKILN_CACHE_DIR=$work/cache

"$python" -m venv --without-pip "$work/env"
install() { "$python" -m pip --python "$work/env/bin/python" install --quiet "$@"; }

if [[ ${1:-} == --git ]]; then
  shift
  install "git+file://$source@$(git rev-parse HEAD)"
else
  # It is built in build/, with the tests left as they are there, so the library's objects are reused.
  [[ -f build/build.ninja ]] || cmake --preset release -DCUKILN_TESTS=OFF >/dev/null
  cp build/CMakeCache.txt "$work"
  PYTHONPATH=.toolkit/packaging "$python" -m pip wheel --quiet --no-deps --wheel-dir "$work" \
    --no-build-isolation --check-build-dependencies -Cbuild-dir=build \
    -Ccmake.define.CUKILN_TESTS="$(sed -n 's/^CUKILN_TESTS:BOOL=//p' build/CMakeCache.txt)" \
    -Ccmake.define.nanobind_DIR="$source/.toolkit/packaging/nanobind/cmake" .
  install --no-index "$work"/cukiln-*.whl
fi
cd "$work"

echo "With no dependency, and then with NVIDIA's wheels"
bare() { env -i PATH=/nowhere CUKILN_CACHE_DIR="$work/cache" env/bin/python -B "$source/tests/python/bare.py" "$1"; }
bare Alone
install --no-compile "cukiln[cu13]"
bare WithWheels

# Only now does the environment see pytest and the frameworks.
packages() { "$1" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'; }
{ packages "$python"; [[ -n ${CUKILN_PYTHON:-} ]] || echo "$source/.toolkit/pytest"; } \
  >"$(packages env/bin/python)/frameworks.pth"
env/bin/python -B -m pytest -q -rfEs -p no:cacheprovider --basetemp "$work/tests" \
  "$source/tests/python" "$source/examples/python" "$@"

echo "Unmodified programs, under the wheel's command"
(cd "$source/tests/shim/command" &&
  CUKILN_COMMAND=$work/env/bin/cukiln "$python" -B -m unittest test_project)
if [[ -z ${CUKILN_PYTHON:-} ]]; then
  # numba-cuda needs NVVM, and its own .pth file to be run.
  install --no-compile "cuda-toolkit[nvvm]==13.*"
  echo "import site; site.addsitedir('$source/.toolkit/clients')" >"$(packages env/bin/python)/clients.pth"
  env/bin/python -B -m pytest -q -p no:cacheprovider --basetemp "$work/clients" "$source/tests/shim/clients"
fi

# What is checked is the installed package, with the stub that its build made.
cp -r "$(packages env/bin/python)/cukiln" cukiln
PYTHONPATH=$source/.toolkit/python python3 -m mypy --config-file "$source/pyproject.toml" \
  --python-executable env/bin/python cukiln "$source/examples/python/custom_op.py" "$source/bench/python"
