#!/usr/bin/env bash
# architectures_test.sh CMAKE: which architectures a build chooses, with stand-ins for the vendors' tools.
set -euo pipefail
root=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/../..
work=$(mktemp -d)
readonly root work cmake=$1
trap 'rm -rf -- "$work"' EXIT
unset SHOAL_CUDA_ARCHITECTURES SHOAL_HIP_ARCHITECTURES
export CARDS=

mkdir "$work/bin"
for tool in nvidia-smi rocm_agent_enumerator; do
  # shellcheck disable=SC2016 # the stand-in expands it
  printf '#!/bin/sh\n%s\n' '[ "$CARDS" ] && printf "%s\n" $CARDS' >"$work/bin/$tool"
  chmod +x "$work/bin/$tool"
done
cat >"$work/choose.cmake" <<END
cmake_minimum_required(VERSION 3.22)
include("$root/cmake/Architectures.cmake")
shoal_choose_architectures(cuda cuda 75 80 90 100)
shoal_choose_architectures(hip hip gfx90a gfx1030)
shoal_gencode_options(options \${cuda})
message("cuda=\${cuda}. hip=\${hip}. \${options}.")
END

# expect TEXT [OPTION...]: CMake says so.
expect() {
  local output
  output=$(PATH=$work/bin:$PATH ROCM_PATH=$work "$cmake" "${@:2}" -P "$work/choose.cmake" 2>&1) || true
  [[ $output == *"$1"* ]] || { echo "line ${BASH_LINENO[0]}: '$1' is not in: $output" && exit 1; }
}

expect 'cuda=75;80;90;100. hip=gfx90a;gfx1030.'
SHOAL_CUDA_ARCHITECTURES='100, 80' SHOAL_HIP_ARCHITECTURES=gfx906:xnack- expect 'cuda=80;100. hip=gfx906:xnack-.'
SHOAL_CUDA_ARCHITECTURES=80 expect 'cuda=90.' -DSHOAL_CUDA_ARCHITECTURES=90
expect "SHOAL_CUDA_ARCHITECTURES has 'sm_90'" -DSHOAL_CUDA_ARCHITECTURES=sm_90
expect "SHOAL_HIP_ARCHITECTURES has '90a'" -DSHOAL_HIP_ARCHITECTURES=90a

# Each generation is compiled from its own PTX, and the first and the last keep theirs.
expect ' -gencode=arch=compute_90,code=[sm_90,compute_90].' -DSHOAL_CUDA_ARCHITECTURES=90
expect 'compute_75,code=[sm_75,compute_75];-gencode=arch=compute_80,code=sm_80;'
expect 'compute_90,code=sm_90;-gencode=arch=compute_100,code=[sm_100,compute_100].'

export SHOAL_CUDA_ARCHITECTURES=native SHOAL_HIP_ARCHITECTURES=native
CARDS=8.9 expect 'cuda=80.'
CARDS='12.0 8.6 8.0' expect 'cuda=80;100.'
CARDS=6.1 expect 'cuda=75.'
CARDS='gfx000 gfx1030 gfx1036' expect 'hip=gfx1030.'
# A machine with a card's driver gets every architecture if the tool fails.
if ! compgen -G '/dev/nv[ih]*' >/dev/null && [[ ! -e /dev/dxg && ! -e /dev/kfd ]]; then
  expect 'cuda=90. hip=gfx90a.'
fi
