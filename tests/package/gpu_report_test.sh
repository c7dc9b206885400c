#!/usr/bin/env bash
# gpu_report_test.sh NVCC: the table of ./dev gpu-report, for a few small kernels.
set -euo pipefail
scripts=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/../../scripts
work=$(mktemp -d)
readonly scripts work nvcc=$1
trap 'rm -rf -- "$work"' EXIT
cd "$work"

cat >kernels.cu <<'END'
namespace shoal::gpu::lean {
template <class T> struct Complex {};
// It holds so many values in registers.
template <class T, int n> struct Hold { static constexpr int count = n; };
}

// The bound leaves each thread 64 registers.
template <class K>
__global__ void __launch_bounds__(1024, 1) entry(volatile float* x) {
  __shared__ volatile float shared[100];
  float held[K::count];
#pragma unroll
  for (int i = 0; i < K::count; ++i) held[i] = x[i];
#pragma unroll
  for (int i = 0; i < K::count; ++i) shared[threadIdx.x] = held[K::count - 1 - i];
  x[0] = shared[0];
}

using namespace shoal::gpu::lean;
template __global__ void entry<Hold<Complex<float>, 8>>(volatile float*);
template __global__ void entry<Hold<Complex<float>, LARGE>>(volatile float*);
END

# report STATUS OPTION...: compiles with those options, and the report ends with that status.
report() {
  local status=0
  "$scripts/keep_machine_code" kept "$nvcc" -std=c++17 -Xptxas --warn-on-spills "${@:2}" -fatbin kernels.cu 2>messages
  python3 -B "$scripts/gpu_report.py" kept >table || status=$?
  [[ $status == "$1" ]] || { echo "the status is $status, not $1" && cat table && exit 1; }
}

# has FILE PATTERN
has() {
  grep -qE -e "$2" "$1" || { echo "'$2' is not in:" && cat "$1" && exit 1; }
}

# Each value takes a register, a load and a store.
report 0 -DLARGE=32 --threads 0 -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90
has table '^lean::Hold<lean::Complex<float>, 32> +[34][0-9] +0 +0 +400 +[789][0-9]$'
has <(sed -n 2p table) '^lean::Hold<lean::Complex<float>, 8> '
has <(tail -n 1 table) '^sm_90: 2 kernels, .* 400 bytes of shared memory; no spills$'
[[ ! -s messages ]] || { cat messages && exit 1; }

report 1 -DLARGE=128 -gencode=arch=compute_80,code=sm_80
has table ', 128> +64 +[1-9][0-9]+ +[1-9][0-9]+ +400 '
has <(tail -n 1 table) '^sm_80: .*SPILLS in 1, the first lean::Hold<lean::Complex<float>, 128>$'
has messages 'warning.*spill'

# A warning comes first in its architecture's part of the log, just after another's last kernel.
report 0 '-DLARGE=(__CUDA_ARCH__ == 900 ? 32 : 128)' -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_80,code=sm_80
has messages 'warning.*spill'
