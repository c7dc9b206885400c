#!/usr/bin/env bash
# run.sh PROGRAMS SHIM TYPE: runs Netlib's test programs for one type, with the shim in place of the
# BLAS. The programs exit with 0 whatever they find, so their reports are read.
set -euo pipefail
readonly programs=$1 shim=$2 type=$3

fail() {
  printf '%s\n' "$report" "FAILED: $*"
  exit 1
}

# run PROGRAM SYMBOL...: each SYMBOL must have been served by the shim, and nothing may have failed.
run() {
  # They need a variable of Netlib's own library, which also serves sdsdot and dsdot.
  report=$(LD_LIBRARY_PATH=$programs LD_PRELOAD=$shim "$programs/$1" 2>&1) ||
    fail "$1 exited with $?"
  ! grep -qiE 'fail|fatal|suspect|\*\*\*\*|shoal: ' <<<"$report" || fail "$1 reports a fault"
  local symbol
  for symbol in "${@:2}"; do
    grep -qx "served $symbol" <<<"$report" || fail "$1 did not reach $symbol in the shim"
  done
}

# run_level LEVEL ROUTINE...: both layouts and the error exits, with Debian's input. Banded and
# packed routines, which BLAS++ lacks, are switched off in it.
run_level() {
  local symbols=("${@:2}") symbol
  symbols=("${symbols[@]/#/cblas_$type}")
  run "x${type}cblat$1" "${symbols[@]}" < <(
    sed -E 's/^(cblas_.(.[bp]mv|t[bp]sv|.pr2?) +)T/\1F/' "$programs/${type}in$1"
  )
  for symbol in "${symbols[@]}"; do
    (($(grep -cE "$symbol +PASSED THE .*COMPUTATIONAL" <<<"$report") == 2)) ||
      fail "$symbol did not pass in both layouts"
  done
  (($(grep -c 'PASSED THE TESTS OF ERROR-EXITS' <<<"$report") == ${#symbols[@]})) ||
    fail "not all error exits passed"
}

if [[ $type == [sd] ]]; then
  level1=("$type"{asum,axpy,copy,dot,nrm2,rot,rotg,scal,swap} "i${type}amax")
  fortran_only=("$type"{rotm_,rotmg_})
  c_only=()
  level2=(gemv ger symv syr syr2 trmv trsv)
  level3=(gemm symm syrk syr2k trmm trsm)
else
  real=$(tr cz sd <<<"$type")
  level1=("$real$type"{asum,nrm2} "$type"{axpy,copy,scal,"${real}scal",swap} "i${type}amax")
  fortran_only=("$type"{dotc_,dotu_})
  c_only=("cblas_$type"{dotc_sub,dotu_sub})
  level2=(gemv gerc geru hemv her her2 trmv trsv)
  level3=(gemm symm hemm syrk herk syr2k her2k trmm trsm)
fi

run "xblat1$type" "${level1[@]/%/_}" "${fortran_only[@]}" </dev/null
c_names=("${level1[@]/#/cblas_}")
# This program calls the Fortran cscal.
run "x${type}cblat1" "${c_names[@]/cblas_cscal/cscal_}" "${c_only[@]}" </dev/null
run_level 2 "${level2[@]}"
run_level 3 "${level3[@]}"
echo "Netlib's programs passed for type $type"
