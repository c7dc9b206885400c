"""Checks that includes run one way between the library's layers, and that folders stay small."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BELOW_DEVICES = ("device/", "ops/", "support/")
MATH = ("support/math/", "support/arithmetic.hpp")
CPU_KERNEL = r"cpu/simd/.*|cpu/.*-inl\.hpp|cpu/(linalg/bundle|decompose/room|fused/lanes)\.hpp"
GPU_KERNEL = r"gpu/kernels/.*|gpu/(cuda_hip|sycl)/(kernels|thread_block)\.\w+"

# A file may include what the first row that matches it lists. A kernel reaches no operation, so an
# edit to one compiles no kernel.
LAYERS: tuple[tuple[str, tuple[str, ...]], ...] = (
    (CPU_KERNEL, (CPU_KERNEL, *MATH)),
    (GPU_KERNEL, (GPU_KERNEL, *MATH)),
    ("support/math/", MATH),
    ("support/", ("support/",)),
    ("ops/", ("ops/", "support/")),
    ("device/", BELOW_DEVICES),
    ("runtime/", ("runtime/", *BELOW_DEVICES)),
    ("api/", ("api/", "runtime/", *BELOW_DEVICES)),
    ("c/", ("c/", "api/layers.hpp", "support/")),
    ("batch/", ("batch/", "api/batch/entries.hpp")),
    ("cpu/", ("cpu/", *BELOW_DEVICES)),
    ("sim/", ("sim/", r"cpu/(compute|isa)\.hpp", *BELOW_DEVICES)),
    ("gpu/", ("gpu/", *BELOW_DEVICES)),
    ("metal/", ("metal/", *BELOW_DEVICES)),
    ("reference/", ("reference/", *BELOW_DEVICES)),
)
# The public headers of the routines, which change whenever one is added.
ROUTINE_HEADERS = (
    r"shoal/(shoal|arguments|batch|level\d|lapack|solvers|decompositions"
    r"|fuse|value|detail/call)\.hpp"
)
MOST_FILES = 25


def faults(name: str, text: str) -> Iterator[str]:
    """What is wrong with the includes of the file that others would include as `name`."""
    row = next((row for row in LAYERS if re.match(row[0], name)), None)
    if row is None:
        yield "it is in no layer"
        return
    for included in re.findall(r'^#include "(.+)"', text, re.MULTILINE):
        if not any(re.match(allowed, included) for allowed in row[1]):
            yield f"it may not include {included}"
    if row[0] in (CPU_KERNEL, GPU_KERNEL, "support/math/"):
        for included in re.findall(rf"^#include <({ROUTINE_HEADERS})>", text, re.MULTILINE):
            yield f"it may not include {included[0]}"


def main() -> int:
    found: list[str] = []
    folders: Counter[Path] = Counter()
    for top in ("src", "backends"):
        for path in sorted((ROOT / top).rglob("*")):
            if path.suffix in (".cpp", ".hpp", ".cu"):
                folders[path.parent] += 1
                name = path.relative_to(ROOT / top).as_posix()
                found += [f"{top}/{name}: {fault}" for fault in faults(name, path.read_text())]
    for folder, count in folders.items():
        if count > MOST_FILES:
            found.append(f"{folder.relative_to(ROOT)}: it has {count} sources; split it by subject")
    for line in found:
        print(line, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
