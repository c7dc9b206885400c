"""The checks that the GPU bundle runs with PyTorch and CuPy, on the host."""

import framework_checks
import frameworks
import pytest
from support import run_script


class TestNumPy(framework_checks.Checks):
    library = frameworks.NumPy()
    orders = (1, 3, 16, 33)


class TestTorch(TestNumPy):
    library = frameworks.TorchOnHost()


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("raise ModuleNotFoundError(name='torch')", framework_checks.SKIPPED),
        ("from unittest.mock import Mock; backends = Mock(); __version__ = 2\n"
         "backends.cuda.is_built.return_value = False", framework_checks.SKIPPED),
        ("import a_part_of_torch", 1),
    ],
    ids=["absent", "without CUDA", "broken"],
)  # fmt: skip
def test_a_missing_library_is_skipped_and_a_broken_one_fails(tmp_path, source, status):
    (tmp_path / "torch.py").write_text(source)
    script = f"""
        import sys, framework_checks
        sys.path.insert(0, {str(tmp_path)!r})
        framework_checks.main("Torch")
    """
    run_script(script, status)
