"""The means, and how the page shows them."""

import unittest
from dataclasses import replace

from . import decompositions, jobs, page, ratios
from .cells import Cell, Run
from .summary import Mean, means


def beating(routine: str, speedup: float, size: str = "8") -> Cell:
    return Cell(routine, size, gflops=10 * speedup, peers={"slow": 1, "fast": 10})


def find(work: str, **suites: list[Cell]) -> list[Mean]:
    runs = {suite: Run(cells) for suite, cells in suites.items()}
    return [found for found in means(runs) if work in found.work]


def mean(work: str, **suites: list[Cell]) -> float:
    (found,) = find(work, **suites)
    return found.value


class Jobs(unittest.TestCase):
    def test_a_group_is_one_row_with_its_geometric_mean_and_its_slowest_plan(self) -> None:
        cells = [
            {"job": f"a {ratio}", "group": "a", "type": kind, "speedup": ratio, "plan_ms": ratio}
            for kind in jobs.TYPES
            for ratio in (1, 9)
        ]
        text = jobs.render({"machine": "m", "mebibytes": 1, "cells": cells})
        self.assertTrue(text.endswith("| a | 3.00x | 3.00x | 9.0 ms |"), text)


class Decompositions(unittest.TestCase):
    @staticmethod
    def render(*cells: tuple[str, str, float, str]) -> str:
        listed = [
            {
                "routine": routine,
                "size": size,
                "speedup": speedup,
                "peer": peer,
                "group": peer if "closed" in peer else routine,
                "closed_form": "closed" in peer,
                "ns": 1000,
                "busy": False,
            }
            for routine, size, speedup, peer in cells
        ]
        return decompositions.render({"facts": ["MKL: /a/b/mkl.so"], "cells": listed})

    def test_a_group_has_its_geometric_mean_and_its_worst_cell(self) -> None:
        text = self.render(("qr", "2", 8, "MKL gels"), ("qr", "3", 2, "Eigen fixed"))
        self.assertIn("| qr | 4.00x | 2.00x at 3 |", text)
        self.assertIn("- MKL: mkl.so", text)

    def test_the_closed_form_is_no_cells_peer(self) -> None:
        text = self.render(("eigh", "3", 8, "Eigen fixed"), ("eigh", "3", 2, "Eigen closed form"))
        self.assertIn("| Eigen closed form | 2.00x |", text)
        self.assertTrue(text.endswith("| 3 | 1,000 / 8.00x Eigen |"), text)

    def test_a_size_that_only_some_routines_have_keeps_its_place(self) -> None:
        sizes = {"svd": ["2", "40"], "qr": ["2", "32x6", "40"]}
        text = self.render(*((name, n, 1, "MKL") for name, own in sizes.items() for n in own))
        self.assertEqual([line.split()[1] for line in text.splitlines()[-3:]], sizes["qr"])


class Means(unittest.TestCase):
    def test_a_mean_is_geometric_and_over_the_best_peer(self) -> None:
        self.assertAlmostEqual(mean("dtrsm", cache=[beating("dtrsm", 1), beating("dtrsm", 25)]), 5)

    def test_fast_routines_do_not_lift_the_mean_of_real_gemm(self) -> None:
        cache = [beating("dsyrk", 8), beating("dtrmm", 2), beating("dgemm", 0.5)]
        self.assertAlmostEqual(mean("rank updates", cache=cache), 4)
        self.assertAlmostEqual(mean("sgemm and dgemm", cache=cache), 0.5)
        self.assertAlmostEqual(mean("all routines", cache=cache), 2)

    def test_work_that_was_not_measured_has_no_mean(self) -> None:
        self.assertEqual(means({}), [])
        self.assertEqual(find("zgemm", cache=[beating("dgemm", 1)]), [])

    def test_a_mixed_call_is_also_compared_with_the_peers_of_its_plan(self) -> None:
        def pair(at_hand: float) -> list[Cell]:
            return [
                Cell("dgemm", "1-7", 4, {"lookup": 2}, form="ragged"),
                Cell("dgemm", "1-7", 16, {"LIBXSMM": at_hand}, form="ragged+plan"),
            ]

        suites = {"mixed": pair(16), "mixed-memory": pair(4)}
        self.assertAlmostEqual(mean("for each call", **suites), 2)
        self.assertAlmostEqual(mean("the same calls", **suites), 0.5)
        self.assertAlmostEqual(mean("dgemm, from a plan", **suites), 2)

    def test_forms_and_float_are_compared_within_their_own_routine_and_size(self) -> None:
        bases = [Cell("zherk", "8", 10), Cell("zherk", "32", 100)]
        (upper,) = ratios.shares_of_plain([*bases, Cell("zherk", "8", 6, form="upper")])
        self.assertAlmostEqual(upper.value, 0.6)
        gains = ratios.gains_of_single([*bases, Cell("cherk", "32", 150), Cell("cherk", "8", 20)])
        self.assertEqual([gain.value for gain in gains], [2, 1.5])

    def test_threads_are_compared_by_the_medians_of_their_turns(self) -> None:
        turns = [(1, 10), (2, 19), (1, 1), (2, 90), (1, 11), (2, 18)]
        cells = [Cell("dgemm", "8", rate, threads=threads) for threads, rate in turns]
        self.assertAlmostEqual(mean("two threads", threads=cells), 1.9)


class Page(unittest.TestCase):
    def test_a_narrow_loss_does_not_read_as_a_tie(self) -> None:
        text = page.summary_table({"large": Run([beating("dtrsm", 0.999)])})
        self.assertIn("| OpenBLAS | 0.99x |", text)

    def test_one_busy_cell_marks_its_mean(self) -> None:
        large = [beating("dtrsm", 1), replace(beating("dtrsm", 9), busy=True)]
        self.assertIn("| 3.00x† |", page.summary_table({"large": Run(large)}))

    def test_every_loss_is_listed_with_the_peer_that_won(self) -> None:
        shapes = [beating("dgemm", 0.99, "4x4x64"), beating("dgemm", 1), Cell("dgemm", "9", 1)]
        memory = [Cell("dgemm", "8", 1, {"stream": 2})]
        text = page.losses({"shapes": Run(shapes), "memory": Run(memory)})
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
            page.splice(f"{page.markers()[1]}{page.markers()[0]}", "new")
