# ./dev lint

# on_sources PATTERN... -- COMMAND...: runs COMMAND on the project's files that match.
on_sources() {
  local patterns=() file
  while [[ $1 != -- ]]; do
    patterns+=("$1")
    shift
  done
  git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" |
    while IFS= read -r -d '' file; do
      [[ ! -f $file ]] || printf '%s\0' "$file" # the index still lists a file that was deleted
    done | xargs -0 --no-run-if-empty "${@:2}"
}

lint_format() {
  on_sources '*.cpp' '*.hpp' '*.hh' '*.c' '*.h' '*.cu' -- clang-format-19 --dry-run --Werror
}

lint_includes() {
  "$toolchains/lint/bin/python" scripts/check_includes.py
}

# The files in scripts/ share their variables, so they are checked as parts of ./dev.
lint_scripts() {
  on_sources dev .ci/run '*.sh' scripts/{keep_machine_code,keep_warnings,mpirun,run_on_gpu} ':!scripts/*.sh' -- \
    shellcheck --external-sources --check-sourced
}

lint_python() {
  local tools=$toolchains/lint/bin
  on_sources '*.py' '*.pyi' -- "$tools/ruff" format --check --quiet &&
    on_sources '*.py' '*.pyi' -- "$tools/ruff" check --quiet &&
    on_sources '*.py' '*.pyi' ':!tests' ':!python/tests' -- \
      "$tools/mypy" --no-error-summary --python-executable "$toolchains/python/bin/python"
}

lint_workflows() {
  on_sources '.github/workflows/*.yml' -- "$toolchains/lint/bin/actionlint"
}

lint_warnings() {
  configure release -DSHOAL_BUILD_TESTS=ON -DSHOAL_BUILD_BENCH=ON &&
    SHOAL_WERROR=ON build release -- -k 0
}

# The compile commands are those of g++, and clang adds its own warnings to them. One of those
# objects to the __COUNTER__ in Google Benchmark's macros.
#
# The headers of the C++ library and of GoogleTest are compiled once. That serves every source although
# their flags differ, since no code is generated. Nothing in their functions' bodies would be reported,
# so those are skipped.
lint_tidy() {
  configure lint -DSHOAL_BUILD_TESTS=ON -DSHOAL_BUILD_BENCH=ON -DSHOAL_PYTHON=ON \
    "-DPython_EXECUTABLE=$toolchains/python/bin/python" || return
  local tools=$toolchains/lint/bin headers=$root/build/lint/headers.pch
  "$tools/clang-22" --no-default-config -std=c++20 -DNDEBUG -DGTEST_HAS_PTHREAD=1 -fpch-instantiate-templates \
    -Xclang -skip-function-bodies -x c++-header tests/support/precompiled.hpp -o "$headers" || return
  local arguments=(-Wno-unknown-warning-option -Wno-unused-command-line-argument -Wno-c2y-extensions
    -std=c++20 -include-pch "$headers" -Xclang -fno-validate-pch)
  "$tools/clang-tidy" --quiet examples/c/main.c -- -std=c99 -Iinclude || return
  "$tools/python" "$tools/run-clang-tidy" -clang-tidy-binary "$tools/clang-tidy" -p build/lint \
    -j "$(nproc)" -quiet "${arguments[@]/#/-extra-arg=}" '\.(cpp|cxx)$' 2>&1 |
    sed -E '/^([0-9]+ warnings? generated\.)?$/d'
}

command_lint() {
  local quick=(format includes scripts python workflows) checks check failed=()
  case $* in
    '') checks=("${quick[@]}" warnings tidy) ;;
    quick) checks=("${quick[@]}") ;;
    warnings | tidy) checks=("$1") ;;
    *) usage_error "lint takes one of quick, warnings and tidy, or nothing" ;;
  esac
  [[ $* == quick ]] || use_toolchains build test peers
  [[ $* == warnings ]] || use_toolchains python lint
  cd "$root" || exit
  for check in "${checks[@]}"; do
    say "checking $check"
    "lint_$check" || failed+=("$check")
  done
  ((${#failed[@]} == 0)) || fail "these checks failed: ${failed[*]}"
  say "all checks passed"
}
