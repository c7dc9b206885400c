#!/usr/bin/env bash
# bundle_test.sh CUDA_PROBE DOUBLE_FOLDER: the GPU bundle's script, with the real probe and with
# stand-ins for the other programs.
# shellcheck disable=SC2317 # the cases are called by name
set -euo pipefail
root=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/../..
work=$(mktemp -d)
readonly root work probe=$1 double=$2
trap 'rm -rf -- "$work"' EXIT
unset PYTHON
# shellcheck source=/dev/null
programs=$(source "$root/scripts/bundle.sh" && echo "${bundle_programs[@]:?}")

# program NAME COMMANDS
program() {
  printf '#!/usr/bin/env bash\n%s\n' "$2" >"$bundle/programs/bin/$1"
  chmod +x "$bundle/programs/bin/$1"
}

# python_with SUFFIX COMMANDS: a Python whose modules end so, and which does that in place of the checks.
python_with() {
  program python3 "if [[ \$1 == -c ]]; then echo $1; else $2; fi"
}

pack() {
  tar -czf "$bundle/programs.tar.gz" -C "$bundle/programs" bin python
}

# A bundle in which everything passes, and the probe runs on the double.
make_bundle() {
  local name
  bundle=$work/$1
  mkdir -p "$bundle"/programs/{bin,python/shoal}
  touch "$bundle/programs/python/shoal/_core.ours.so"
  python_with .ours.so 'echo "note: $* ran"'
  cp -- "$root/scripts/run_on_gpu" "$bundle/run"
  for name in $programs compute-sanitizer; do
    program "$name" "echo $name ran"
  done
  program cuda_probe "SHOAL_PLUGIN_DIR=${double@Q} exec ${probe@Q}"
}

expect() {
  "$@" || {
    echo "$bundle: this does not hold: $*"
    tail -n 60 "$bundle/output"
    exit 1
  } >&2
}

has() {
  grep -q -a -E -e "$2" "$bundle/$1"
}

logged() {
  tar -xzOf "$bundle/out/logs.tar.gz" "logs/$1.log" 2>/dev/null | grep -a -e "$2" >/dev/null
}

# ends STATUS LAST_LINE: with two files, and with a short summary as the end of its output.
ends() {
  local size
  size=$(stat -c %s "$bundle/out/summary.txt")
  expect test "$status" = "$1"
  expect test "$(cd "$bundle/out" && echo *)" = "logs.tar.gz summary.txt"
  expect test "$size" -lt 8000
  expect cmp -s "$bundle/out/summary.txt" <(tail -c "$size" "$bundle/output")
  expect grep -q -E -e "$2" <(tail -n 1 "$bundle/output")
}

run() {
  status=0
  pack
  "$bundle/run" --out "$bundle/out" "$@" >"$bundle/output" 2>&1 || status=$?
}

# Starts the script with a program that hangs, and returns once that has reached the archive.
start_and_hang() {
  program test_lapack "echo \$\$ >${bundle@Q}/hung; echo stuck here; exec sleep 100"
  pack
  TMPDIR=$bundle "$bundle/run" --out "$bundle/out" tests >"$bundle/output" 2>&1 &
  script=$!
  until logged lapack 'stuck here' && has out/summary.txt '^passed +cuda_kernel'; do
    expect kill -0 "$script"
    sleep 0.1
  done
}

it_stops_at_once_without_a_driver_or_a_card() {
  program cuda_probe "CUDA_VISIBLE_DEVICES= exec ${probe@Q}"
  run
  ends 1 '^CUDA DOES NOT WORK: .*NVIDIA driver'
  expect test "$(tar -tzf "$bundle/out/logs.tar.gz" | grep log$)" = logs/probe.log
}

it_stops_if_the_probe_hangs() {
  program cuda_probe 'echo opening the card; exec sleep 100'
  run --limit 3
  ends 1 '^CUDA DOES NOT WORK: it hung while opening the card'
}

it_passes() {
  program test_runtime "test -z \"\${SHOAL_OVERSUBSCRIBE:-}\""
  SHOAL_OVERSUBSCRIBE=1 run
  ends 0 '^PASSED, in [0-9]+ s$'
  expect test "$(sed -n 's/, from [0-9]* s$//p' "$bundle/output" | xargs)" = "tests bench python"
  expect has out/summary.txt 'Double.*built with'
  expect has out/summary.txt '^passed +bench'
  expect has out/summary.txt '^passed +torch'
  expect has out/summary.txt 'framework_checks.py CuPy ran'
  expect logged blas-3 'test_blas ran'
  run sanitizer routes
  ends 0 '^PASSED'
  expect has out/summary.txt '^passed +racecheck'
  expect logged routes 'shoal-bench-cuda ran'
}

it_needs_under_ten_minutes_a_call_and_25_in_all() {
  local seconds total=0 calls=0
  run --help
  while read -r seconds; do
    expect test "$seconds" -le 540
    total=$((total + seconds)) calls=$((calls + 1))
  done < <(sed -n 's/^  run .* at most \([0-9]*\) s$/\1/p' "$bundle/output")
  expect test "$calls" = 3 -a "$total" -le $((25 * 60))
}

it_skips_a_missing_framework_and_fails_a_wrong_result() {
  python_with .ours.so '[[ $* != *CuPy ]] || { echo "No module named cupy"; exit 77; }'
  run python
  ends 0 '^PASSED.*but skipped: cupy$'
  expect has out/summary.txt '^skipped +cupy +No module named cupy'
  python_with .ours.so 'printf "%s\n" "FAIL: test_streams" Traceback Ran FAILED; exit 1'
  run python
  ends 1 '^FAILED: 2 of'
  expect has out/summary.txt 'FAIL: test_streams'
}

it_skips_a_python_that_cannot_load_the_package() {
  python_with .other.so 'exit 1'
  run python
  ends 0 'but skipped: torch cupy$'
  expect has out/summary.txt '^skipped +torch +python3 cannot load _core.ours.so'
  PYTHON=$bundle/absent run python
  ends 0 'but skipped: torch cupy$'
  expect has out/summary.txt '^skipped +cupy .*absent is missing'
}

it_goes_on_after_failures_however_long_their_logs() {
  program test_blas 'echo "[  FAILED  ] Gemm.First"; head -c 2000000 /dev/urandom | base64 -w 900; exit 1'
  program test_runtime 'kill -SEGV $$'
  program compute-sanitizer 'echo "========= Error: Device not supported."; exit 1'
  run tests sanitizer bench
  ends 1 '^FAILED: 6 of'
  expect has out/summary.txt 'FAILED  \] Gemm.First'
  expect has out/summary.txt '^FAILED +runtime +with status 139'
  expect has out/summary.txt '^skipped +memcheck'
  expect has out/summary.txt '^passed +bench'
  expect logged blas-0 'the middle is left out'
}

it_keeps_its_limit_when_a_program_will_not_stop() {
  program cuda_probe true
  program test_lapack 'trap "" TERM; echo stuck here; exec sleep 100'
  run --limit 5 tests bench
  ends 1 '^FAILED: '
  expect has out/summary.txt '^TIMED OUT +lapack'
  expect has out/summary.txt '^NOT RUN +bench'
  expect logged lapack 'stuck here'
}

it_reports_when_it_is_told_to_stop() {
  start_and_hang
  kill -TERM "$script"
  wait "$script" && status=0 || status=$?
  ends 1 '^UNFINISHED'
  expect has out/summary.txt '^STOPPED +lapack'
}

it_leaves_its_results_when_it_is_killed() {
  start_and_hang
  kill -KILL "$script"
  wait "$script" 2>/dev/null || true
  kill "$(<"$bundle/hung")"
  expect has out/summary.txt '^RUNNING +lapack'
  expect has out/summary.txt '^UNFINISHED'
  expect logged lapack 'stuck here'
}

it_refuses_what_it_does_not_know() {
  local words
  for words in 'tests typo' '--limit soon' '--limit 0' '--out'; do
    # shellcheck disable=SC2086 # they are several arguments
    run $words
    expect test "$status" = 2 -a ! -e "$bundle/out"
  done
}

# The cases mostly wait, so they run side by side.
cases=()
for name in $(compgen -A function it_); do
  (
    make_bundle "$name"
    "$name"
    echo "passed: $name"
  ) &
  cases+=($!)
done
failed=0
for case in "${cases[@]}"; do
  wait "$case" || failed=1
done
exit "$failed"
