#!/usr/bin/env bash
# What ./dev installs and builds. It runs in a project of a few lines, and stand-ins for the package
# managers only take notes.
set -euo pipefail

root=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/../..
work=$(mktemp -d)
trap 'rm -rf -- "$work"' EXIT
project="$work/a project"
dev=$project/dev
folder=$project/build/release
export NOTES=$work/notes INSTALLED APT_STATUS=0 SHOAL_TOOLCHAINS=$work/toolchains CCACHE_DIR=$work/ccache
unset SHOAL_WERROR SHOAL_CUDA_ARCHITECTURES SHOAL_HIP_ARCHITECTURES

mkdir -p "$project/build/highway/hwy"
cp -r "$root"/{dev,scripts,cmake,CMakePresets.json} "$project"
touch "$project/build/highway/hwy/highway.h"

stand_in() {
  { echo '#!/usr/bin/env bash' && cat; } >"$work/$1"
  chmod +x "$work/$1"
}
stand_in dpkg-query <<'END'
[[ $INSTALLED == all || $INSTALLED == "${*: -1}" ]] && echo installed || echo not-installed
END
stand_in apt-get <<'END'
echo "$*" >>"$NOTES"
exit "$APT_STATUS"
END
stand_in sudo <<<'exec "$@"'
stand_in micromamba <<'END'
mkdir -p -- "$5"
END

# expect STATUS MESSAGE PACKAGES ARGUMENT...: ./dev exits so, says so, and installs just those.
expect() {
  local output status=0 packages
  : >"$NOTES"
  output=$(cd / && PATH="$work:$PATH" "$dev" "${@:4}" 2>&1) || status=$?
  packages=$(sed -n 's/^.* --no-install-recommends //p' "$NOTES")
  if [[ $status != "$1" || $output != *"$2"* || $packages != "$3" ]]; then
    printf './dev %s: status %s, installed "%s", said:\n%s\n' \
      "${*:4}" "$status" "$packages" "$output"
    exit 1
  fi
}

INSTALLED=python3-matplotlib
expect 0 "ready" "" setup plots

INSTALLED=
expect 0 "installing with apt-get: python3-matplotlib" python3-matplotlib setup plots
APT_STATUS=100 expect 1 "could not install" python3-matplotlib setup plots

# A mistake is named before anything is installed.
expect 2 "no toolchain 'abacus'" "" setup peers abacus
expect 2 "no preset 'abacus'" "" test abacus
expect 2 "no command 'abacus'" "" abacus
expect 2 "lint takes one of" "" lint abacus
expect 2 "the prefix" "" install
expect 1 "not a folder" "" install "$NOTES/prefix"
expect 0 "Usage" "" help

cat >"$project/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.22)
project(shoal CXX)
include(cmake/Settings.cmake)
add_library(shoal SHARED library.cpp)
add_library(shoal-gpu MODULE EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(shoal-gpu shoal)
add_custom_target(shoal_gpu_plugins ALL DEPENDS shoal-gpu)
add_custom_target(shoal_commands DEPENDS shoal_cli)
function(add_programs)
  foreach(program ${ARGN})
    add_executable(${program} main.cpp)
    target_link_libraries(${program} shoal)
  endforeach()
endfunction()
add_programs(shoal_cli block_solve)
set_target_properties(shoal_cli PROPERTIES OUTPUT_NAME shoal)
if(SHOAL_BUILD_BENCH)
  add_programs(shoal-bench-peers)
endif()
if(SHOAL_BUILD_TESTS)
  enable_testing()
  add_programs(test_a test_b)
  add_test(NAME a.cpu COMMAND test_a)
  add_test(NAME b.cpu COMMAND sh -c "exec \"$0\"" $<TARGET_FILE:test_b>)
  add_test(NAME a.gpu COMMAND test_a)
  set_tests_properties(a.cpu b.cpu PROPERTIES LABELS quick)
  set_tests_properties(a.gpu PROPERTIES ENVIRONMENT SHOAL_TEST_NEEDS=shoal-gpu)
endif()
END
cat >"$project/main.cpp" <<'END'
extern "C" int printf(const char*, ...);
int main(int argc, char** argv) { printf("%d arguments, last %s\n", argc - 1, argv[argc - 1]); }
END
echo 'int one() { return 1; }' >"$project/library.cpp"
echo "has_card() { [[ -e '$work/card' ]]; }" >>"$project/scripts/build.sh"
INSTALLED=all
for command in clang++ file git python3; do # which the project does without
  command -v "$command" >/dev/null || stand_in "$command" </dev/null
done

# built FILE...: of the tests and the plugin, just these are there.
built() {
  local found
  found=$(cd "$folder" && find bin lib -name 'test_*' -o -name 'libshoal-*' | sort | xargs)
  [[ $found == "$*" ]] || { echo "line ${BASH_LINENO[0]}: built '$found', not '$*'" && exit 1; }
}

# The plugins are built for a card or on request, and one that is out of date is not left to load.
expect 0 "./dev run --gpu builds them" "" run
built
expect 0 "1 arguments, last a.mtx" "" run a.mtx --gpu
built lib/libshoal-gpu.so
expect 0 "0 arguments" "" run
built lib/libshoal-gpu.so
echo 'int two() { return 2; }' >>"$project/library.cpp"
expect 0 "0 arguments" "" run
built
touch "$work/card"
expect 0 "0 arguments" "" run
built lib/libshoal-gpu.so
rm "$work/card" "$folder/lib/libshoal-gpu.so"

# A filter chooses within its tier, and only what the chosen tests need is built.
expect 1 "./dev test all has the others" "" test -R a.gpu
expect 1 "no test matches '-L abacus'" "" test all -L abacus
built
expect 0 "0 tests failed out of 1" "" test -R b.cpu
built bin/test_b
expect 0 "0 tests failed out of 2" "" test
built bin/test_a bin/test_b
expect 0 "0 tests failed out of 1" "" test all --label-exclude '^quick$'
built bin/test_a bin/test_b lib/libshoal-gpu.so

# Going from one command to another compiles nothing again.
expect 0 "all checks passed" "" lint warnings
for command in run bench test "lint warnings" run; do
  # shellcheck disable=SC2086 # the words are arguments
  expect 0 "no work to do" "" $command
done

# compiled_for CUDA HIP: the build was last configured for those architectures.
compiled_for() {
  local found
  found=$(sed -En 's/^SHOAL_(CUDA|HIP)_ARCHITECTURES:.*=//p' "$folder/CMakeCache.txt" | xargs)
  [[ $found == "$*" ]] || { echo "line ${BASH_LINENO[0]}: compiled for '$found', not '$*'" && exit 1; }
}

# What leaves the machine has every architecture, unless the environment names some.
compiled_for native native
expect 0 "" "" install "$work/prefix"
compiled_for all all
SHOAL_CUDA_ARCHITECTURES='80;90' expect 0 "" "" install "$work/prefix"
compiled_for '80;90' all
SHOAL_HIP_ARCHITECTURES=gfx1030 expect 0 "" "" run
compiled_for native gfx1030
stand_in cpack </dev/null
expect 0 "" "" package
compiled_for all all

# A warning stops no user. It fails lint every time, though another command compiled the file.
echo 'int three(int unused) { return 3; }' >>"$project/library.cpp"
expect 0 "-Wunused-parameter" "" run
expect 1 "-Wunused-parameter" "" lint warnings
expect 1 "-Wunused-parameter" "" lint warnings
SHOAL_WERROR=ON expect 1 "library.cpp.o.warnings" "" test
expect 0 "0 tests failed" "" test
sed -i /unused/d "$project/library.cpp"
expect 0 "all checks passed" "" lint warnings
