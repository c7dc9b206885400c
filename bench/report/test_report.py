"""The verdicts, and how the page shows them."""

import unittest
from dataclasses import replace

from . import page, ratios
from .cells import Cell, Run
from .targets import Target, targets


def beating(routine: str, speedup: float, size: str = "8") -> Cell:
    return Cell(routine, size, gflops=10 * speedup, peers={"slow": 1, "fast": 10})


def target(work: str, **suites: list[Cell]) -> Target:
    runs = {suite: Run(cells) for suite, cells in suites.items()}
    return next(found for found in targets(runs) if found.work.startswith(work))


class Verdicts(unittest.TestCase):
    def test_a_mean_is_geometric_and_over_the_best_peer(self) -> None:
        trsm = target("in cache: trsm", cache=[beating("dtrsm", 1), beating("dtrsm", 25)])
        self.assertAlmostEqual(trsm.mean, 5)
        self.assertEqual(trsm.verdict, "MISSED")

    def test_a_good_mean_hides_neither_a_slow_routine_nor_a_slow_cell(self) -> None:
        cache = [beating("dsyrk", 40), beating("dtrmm", 0.89), beating("dgemm", 1)]
        self.assertEqual(target("in cache: the seven", cache=cache).verdict, "met")
        self.assertEqual(target("in cache: the mean of each", cache=cache).verdict, "MISSED")
        self.assertEqual(target("in cache: any single", cache=cache).verdict, "MISSED")
        self.assertEqual(target("in cache: real gemm", cache=cache).verdict, "met")

    def test_nothing_is_met_without_figures(self) -> None:
        self.assertEqual({found.verdict for found in targets({})}, {"not measured"})

    def test_a_plan_is_held_to_the_time_of_its_items_in_uniform_batches(self) -> None:
        mixed = [Cell("dgemm", "1-2", 1, form="plan", seconds=10, orders=(1, 2, 2))]
        sweep = [Cell("dgemm", "1", 1, seconds=8, count=4), Cell("dgemm", "2", 1, seconds=3)]
        self.assertAlmostEqual(target("mixed sizes from", mixed=mixed, sweep=sweep).mean, 0.8)
        self.assertEqual(target("mixed sizes from", mixed=mixed, sweep=sweep[:1]).ratios, [])

    def test_forms_and_float_are_held_to_their_own_routine_and_size(self) -> None:
        bases = [Cell("zherk", "8", 10), Cell("zherk", "32", 100)]
        (upper,) = ratios.shares_of_plain([*bases, Cell("zherk", "8", 6, form="upper")])
        self.assertAlmostEqual(upper.value, 0.6)
        gains = ratios.gains_of_single([*bases, Cell("cherk", "32", 150), Cell("cherk", "8", 20)])
        self.assertEqual([gain.value for gain in gains], [2, 1.5])

    def test_threads_are_compared_by_the_medians_of_their_turns(self) -> None:
        turns = [(1, 10), (2, 19), (1, 1), (2, 90), (1, 11), (2, 18)]
        cells = [Cell("dgemm", "8", rate, threads=threads) for threads, rate in turns]
        self.assertAlmostEqual(target("two threads", threads=cells).mean, 1.9)


class Page(unittest.TestCase):
    def test_a_near_miss_does_not_read_as_the_target(self) -> None:
        row = page.target_row(target("in cache: trsm", cache=[beating("dtrsm", 5.999)]))
        self.assertEqual(row[1:], ["6x, mean", "5.99x", "MISSED"])

    def test_a_busy_cell_flags_the_verdict(self) -> None:
        cache = [beating("dtrsm", 7), replace(beating("dtrsm", 70), busy=True)]
        self.assertEqual(page.target_row(target("in cache: trsm", cache=cache))[-1], "met†")

    def test_every_loss_is_listed_with_the_peer_that_won(self) -> None:
        shapes = [beating("dgemm", 0.99, "4x4x64"), beating("dgemm", 1), Cell("dgemm", "9", 1)]
        text = page.losses({"shapes": Run(shapes)})
        self.assertIn("1 of the 2 cells", text)
        self.assertIn("| shapes | dgemm | fast | 4x4x64: 0.99x |", text)

    def test_it_names_files_without_their_folders_and_admits_to_options(self) -> None:
        run = Run([], {"BLAS++": ["over /opt/lib/libblas.so"]}, options=("--rounds", "1"))
        text = page.render({"cache": run}, [])
        self.assertIn("- BLAS++: over libblas.so\n", text)
        self.assertIn("`--rounds 1`", text)

    def test_only_the_text_between_the_markers_changes(self) -> None:
        once = page.splice("head\n", "old") + "tail\n"
        self.assertEqual(page.splice(once, "new"), once.replace("old", "new"))
        with self.assertRaises(ValueError):
            page.splice(f"{page.END}{page.BEGIN}", "new")
