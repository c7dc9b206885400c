"""The code samples of the manual: `extract FOLDER`, or `shell PREFIX BUILD`.

A sample is named by its page and heading, as queues/events; a second one there is queues/events-2.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]

# These are quoted from a file that is built and run: their lines must be in it, in order.
EXCERPTS = {
    "backends/a-worked-example-reference.cpp": "backends/reference/backend.cpp",
    "building/using-shoal-in-a-project.cmake": "tests/package/consumer/CMakeLists.txt",
    "building/using-shoal-in-a-project-2.cmake": "tests/package/consumer/CMakeLists.txt",
    "c-and-fortran/c.c": "examples/c/main.c",
    "c-and-fortran/c.cmake": "examples/c/CMakeLists.txt",
    "c-and-fortran/fortran.cmake": "examples/fortran/CMakeLists.txt",
    "c-and-fortran/fortran.fortran": "examples/fortran/main.f90",
    "migration/blas.cmake": "tests/package/consumer/CMakeLists.txt",
    "mpi/many-devices-and-machines.cmake": "tests/package/consumer/CMakeLists.txt",
    "sim/testing-gpu-code-without-a-gpu.cmake": "tests/package/consumer/CMakeLists.txt",
}
FIRST_PROGRAM = "README/a-first-program.cpp"
TUTORIAL = ROOT / "docs/guide/tutorial.md"  # tutorial.py checks its programs

# Commands that build, install, benchmark or start the suite, or need other hardware.
NOT_RUN = re.compile(r"(\w+=\S+ )*(\./dev|cmake|pip|sudo|tar|brew|gpu-bundle/run|\S+/test_\w+) ")


class Sample(NamedTuple):
    name: str
    language: str
    page: Path
    line: int
    text: str


def samples():
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
        text, heading, seen = page.read_text(), "", Counter()
        for found in re.finditer(r"^```(\w*)\n(.*?)^```|^#+ ([^\n]*)", text, re.S | re.M):
            language, body, title = found.groups()
            if title:
                heading = "-".join(re.findall(r"\w+", title.lower()))
            elif language:  # without one it is a program's output
                seen[heading, language] += 1
                number = f"-{seen[heading, language]}" if seen[heading, language] > 1 else ""
                line = text.count("\n", 0, found.start(2)) + 1
                yield Sample(
                    f"{page.stem}/{heading}{number}.{language}", language, page, line, body
                )


def code_lines(text):
    lines = (re.sub(r"\s|\[\[nodiscard]]|/\*.*?\*/", "", line) for line in text.splitlines())
    return filter(None, lines)


def update(path, text):
    """Leaves an unchanged file alone, so that nothing is compiled again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def extract(folder):
    """Writes the samples that tests include, and fails for a sample that none checks."""
    sources = [*ROOT.glob("tests/docs/*.cpp"), *ROOT.glob("tests/callers/*_test.*")]
    tests = "".join(path.read_text() for path in sources)
    faults = []
    for sample in samples():
        if sample.name in EXCERPTS:
            source = code_lines((ROOT / EXCERPTS[sample.name]).read_text())
            if not all(line in source for line in code_lines(sample.text)):
                faults.append(f"{sample.name} differs from {EXCERPTS[sample.name]}")
        elif sample.name == FIRST_PROGRAM or f'include "{sample.name}"' in tests:
            update(Path(folder, sample.name), sample.text)
        elif sample.page == TUTORIAL:
            continue
        elif sample.language not in ("python", "sh"):  # which are run as they stand
            faults.append(f"{sample.name} is in no test of tests/docs")
    if faults:
        sys.exit("\n".join(faults))


def shell(prefix, build):
    """Runs the commands in a folder where `solver` is the README's program."""
    program = next(sample.text for sample in samples() if sample.name == FIRST_PROGRAM)
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        (home / ".local").symlink_to(prefix)
        (home / "build").mkdir()
        (home / "build/release").symlink_to(build)
        (home / "solver.cpp").write_text(program)
        environment = os.environ | {"HOME": name, "PATH": f"{name}/.local/bin:{os.environ['PATH']}"}
        # The page on building makes `solver`.
        for sample in sorted(samples(), key=lambda each: each.page.stem != "building"):
            lines = [line for line in sample.text.splitlines() if not NOT_RUN.match(line + " ")]
            if sample.language == "sh" and lines:
                command = ["bash", "-euxo", "pipefail", "-c", "\n".join(lines)]
                subprocess.run(command, cwd=home, env=environment, check=True)


if __name__ == "__main__":
    {"extract": extract, "shell": shell}[sys.argv[1]](*sys.argv[2:])
