"""gpu_report.py FOLDER: what each CUDA kernel takes, from the files that keep_machine_code left.

The table is for sm_90, or for the newest architecture if that one was not compiled. The status is 1
if a kernel spills registers.
"""

import re
import struct
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

PREFERRED_ARCHITECTURE = 90
OPCODE_MASK, NOP = 0xFFF, 0x918  # in the first bits of an instruction, which has 16 bytes


class Kernel(NamedTuple):
    name: str
    registers: int
    stack: int
    spilled: int
    shared: int
    instructions: int


def ptxas_entries(log: str) -> dict[int, dict[str, str]]:
    """What ptxas said of each kernel and its callees, by architecture and mangled name."""
    # A warning repeats a kernel's figures, but among the lines of another kernel.
    log = re.sub(r"(?m)^ptxas warning.*", "", log)
    _, *parts = re.split(r"Compiling entry function '(\S+)' for 'sm_(\d+)'", log)
    entries: dict[int, dict[str, str]] = {}
    for symbol, architecture, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        entries.setdefault(int(architecture), {})[symbol] = text
    return entries


def sections(cubin: bytes) -> dict[str, bytes]:
    """The contents of a 64-bit ELF file, by section name."""
    table, size, count, names = struct.unpack_from("<Q10x3H", cubin, 0x28)
    headers = [struct.unpack_from("<I20x2Q", cubin, table + i * size) for i in range(count)]
    strings = headers[names][1]
    return {
        cubin[strings + name : cubin.index(0, strings + name)].decode(): cubin[at : at + length]
        for name, at, length in headers
    }


def count_instructions(code: bytes) -> int:
    """It leaves out the NOPs that pad a kernel's end."""
    opcodes = [word & OPCODE_MASK for (word,) in struct.iter_unpack("<H14x", code)]
    while opcodes[-1] == NOP:
        opcodes.pop()
    return len(opcodes)


def readable_names(symbols: list[str]) -> list[str]:
    """The class K of each `entry<K>`, without the namespaces that all have."""
    demangled = subprocess.check_output(["c++filt", *symbols], text=True).splitlines()
    classes = (re.sub(r"^void [\w:]*entry<(.*)>\(.*\)$", r"\1", name) for name in demangled)
    return [re.sub(r"\bshoal::(gpu::)?| (?=>|$)", "", name) for name in classes]


def figures(pattern: str, text: str) -> list[int]:
    return [int(number) for number in re.findall(pattern, text)]


def read_kernels(entries: dict[str, str], cubin: bytes) -> list[Kernel]:
    code = sections(cubin)
    kernels = [
        Kernel(
            name,
            registers=max(figures(r"Used (\d+) registers", text)),
            stack=max(figures(r"(\d+) bytes (?:stack frame|cumulative stack size)", text)),
            spilled=max(figures(r"(\d+) bytes spill (?:stores|loads)", text)),
            shared=sum(figures(r"(\d+) bytes smem", text)),
            instructions=count_instructions(code[f".text.{symbol}"]),
        )
        for name, (symbol, text) in zip(readable_names(list(entries)), entries.items(), strict=True)
    ]
    # Padded numbers put size 8 before size 16.
    return sorted(kernels, key=lambda k: re.sub(r"\d+", lambda n: n[0].zfill(9), k.name))


def table(kernels: list[Kernel]) -> str:
    rows = [("kernel", *Kernel._fields[1:]), *(tuple(map(str, kernel)) for kernel in kernels)]
    first, *rest = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], rest)]) for row in rows
    )


def summary(architecture: int, kernels: list[Kernel]) -> str:
    spilling = [kernel.name for kernel in kernels if kernel.spilled]
    return (
        f"sm_{architecture}: {len(kernels)} kernels, "
        f"{sum(kernel.instructions for kernel in kernels)} instructions; "
        f"at most {max(kernel.registers for kernel in kernels)} registers, "
        f"{max(kernel.stack for kernel in kernels)} bytes of stack and "
        f"{max(kernel.shared for kernel in kernels)} bytes of shared memory; "
        + (f"SPILLS in {len(spilling)}, the first {spilling[0]}" if spilling else "no spills")
    )


def main(folder: Path) -> int:
    log = folder / "ptxas.log"
    entries = ptxas_entries(log.read_text()) if log.exists() else {}
    if not entries:
        sys.exit(f"gpu-report: {log} is missing, or names no kernel")
    architecture = PREFERRED_ARCHITECTURE if PREFERRED_ARCHITECTURE in entries else max(entries)
    # nvcc names a cubin by its architecture only where it has several images to tell apart.
    (cubin,) = list(folder.glob(f"*_{architecture}.cubin")) or folder.glob("*.cubin")
    kernels = read_kernels(entries[architecture], cubin.read_bytes())
    print(table(kernels), summary(architecture, kernels), sep="\n\n")
    return int(any(kernel.spilled for kernel in kernels))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
