"""./dev bench report"""

import argparse
import subprocess
import sys
from pathlib import Path

from . import measure, page, plots
from .cells import SUITES, read_runs

ROOT = Path(__file__).resolve().parents[2]


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench report",
        description="Measures the suites, then rewrites the figures and plots from all kept ones.",
        epilog="Options after -- go to shoal-bench-peers, and the page then says so.",
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"only: {', '.join(SUITES)}")
    parser.add_argument("--render", action="store_true", help="measure nothing")
    for name, default, meaning in (
        ("--kept", "build/report", "the folder of raw figures"),
        ("--docs", "docs/reference", "the folder of performance.md and plots/"),
        ("--program", "build/release/bin/shoal-bench-peers", "the benchmark"),
    ):
        parser.add_argument(name, type=Path, default=ROOT / default, help=f"{meaning} ({default})")

    own = words.index("--") if "--" in words else len(words)
    arguments = parser.parse_args(words[:own])
    arguments.options = words[own + 1 :]
    if unknown := [suite for suite in arguments.suites if suite not in SUITES]:
        parser.error(f"unknown suite {unknown[0]}: use {', '.join(SUITES)}")
    if arguments.render and (arguments.suites or arguments.options):
        parser.error("--render measures nothing, so it takes no suites or options for them")
    return arguments


def report(arguments: argparse.Namespace) -> None:
    if not arguments.render:
        bench = measure.Bench(arguments.program, arguments.options)
        for suite in arguments.suites or SUITES:
            bench.keep(suite, arguments.kept)

    runs = read_runs(arguments.kept)
    if not runs:
        raise ValueError(f"{arguments.kept} holds no figures: measure first")
    text = page.render(runs, plots.draw(runs, arguments.docs / "plots"))
    path = arguments.docs / "performance.md"
    before = path.read_text(encoding="utf-8") if path.exists() else "# Performance\n"
    path.write_text(page.splice(before, text), encoding="utf-8")
    print(f"\n{page.summary_table(runs)}")
    measure.say(f"wrote {path} and its plots")


def main() -> int:
    try:
        report(parse(sys.argv[1:]))
    except subprocess.CalledProcessError as error:
        measure.say(f"the benchmark ended with status {error.returncode}; the page is unchanged")
        return 1
    except (OSError, ValueError) as error:
        measure.say(str(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
