"""The tutorial's programs: `write FOLDER`, or `check NAME PROGRAM`.

They are put together as a reader is told to, and must print what the page shows.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import samples


class Program(NamedTuple):
    source: str
    output: str
    devices: tuple[str, ...]


def patched(source, diff):
    """The source with a diff applied that has no header, and fits in exactly one place."""
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    if source.count(old) != 1:
        sys.exit(f"this does not fit the tutorial's program in exactly one place:\n{diff}")
    return source.replace(old, new)


def programs():
    """Each block of output ends a program: the C++ since the last one, or the last one changed."""
    found, pieces, whole, diff = {}, [], "", ""
    for sample in samples.samples():
        if sample.page != samples.TUTORIAL:
            continue
        if sample.language == "cpp":
            pieces.append(sample.text)
        elif sample.language == "diff":
            diff = sample.text
        elif sample.language == "text":
            if pieces:
                whole = "".join(pieces)
                program = Program(whole, sample.text, ("cpu", "sim"))
            else:
                program = Program(patched(whole, diff), sample.text, ("sim",))
            found[Path(sample.name).stem] = program
            pieces, diff = [], ""
    if pieces or diff:
        sys.exit("the tutorial ends with code whose output it does not show")
    return found


def write(folder):
    """Prints the names as a CMake list."""
    for name, program in programs().items():
        # The reports of sim name the file and line that the reader has.
        samples.update(Path(folder, f"{name}.cpp"), f'#line 1 "solver.cpp"\n{program.source}')
    print(";".join(programs()), end="")


def check(name, executable):
    program = programs()[name]
    for device in program.devices:
        environment = os.environ | {"SHOAL_DEVICE": device}
        run = subprocess.run([executable], env=environment, capture_output=True, text=True)
        # Only some C libraries print the sign of a NaN.
        printed, shown = (text.replace("-nan", "nan") for text in (run.stdout, program.output))
        if printed != shown or run.stderr or run.returncode < 0:
            sys.exit(f"on {device}, status {run.returncode}:\n{run.stdout}{run.stderr}")


if __name__ == "__main__":
    {"write": write, "check": check}[sys.argv[1]](*sys.argv[2:])
