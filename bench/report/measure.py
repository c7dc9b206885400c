"""Runs the suites, and keeps what they measured."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Document = dict[str, Any]

# A process has one thread count, so the two counts take turns as processes.
THREAD_TURNS = 3


def say(message: str) -> None:
    print(f"report: {message}", file=sys.stderr, flush=True)


def obstacle(suite: str) -> str | None:
    """Why this machine cannot run the suite, if it cannot."""
    if suite == "avx2" and "avx512f" not in Path("/proc/cpuinfo").read_text().split():
        return "this processor has no wider vectors to hold back"
    if suite == "threads" and len(os.sched_getaffinity(0)) == 1:
        return "there is only one processor"
    return None


@dataclass(frozen=True)
class Bench:
    program: Path
    options: Sequence[str]

    def keep(self, suite: str, folder: Path) -> None:
        """Measures the suite. What was kept of it before stays until that has succeeded."""
        if reason := obstacle(suite):
            say(f"skipping {suite}: {reason}")
            return
        start = time.monotonic()
        if suite == "threads":
            document = self._run_threads()
        else:
            document = self._run(suite, {"SHOAL_CPU_ISA": "avx2"} if suite == "avx2" else {})
        document["options"] = list(self.options)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{suite}.json").write_text(json.dumps(document), encoding="utf-8")
        say(f"{suite} took {time.monotonic() - start:.0f} s")

    def _run_threads(self) -> Document:
        pinned = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
        cells = []
        for threads in (1, 2) * THREAD_TURNS:
            environment = {"SHOAL_NUM_THREADS": str(threads)}
            document = self._run("threads", environment, pinned if threads == 1 else [])
            cells += [{**cell, "threads": threads} for cell in document["cells"]]
        return {**document, "cells": cells}

    def _run(
        self, suite: str, environment: Mapping[str, str], launcher: Sequence[str] = ()
    ) -> Document:
        with tempfile.NamedTemporaryFile(suffix=".json") as output:
            command = [str(self.program), "--suite", suite, "--retry", "--json", output.name]
            subprocess.run(
                [*launcher, *command, *self.options], env={**os.environ, **environment}, check=True
            )
            document: Document = json.load(output)
        return document
