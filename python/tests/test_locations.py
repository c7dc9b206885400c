"""Reports and traces name the user's line."""

import json
import os
import re

import pytest
from support import run_script

import shoal


def test_a_report_of_sim_names_the_python_lines():
    source = 'x = shoal.empty((2, 2), device="sim")\n\nshoal.matmul(x, x)'
    with pytest.raises(shoal.Hazard) as caught:
        exec(compile(source, "é/model.py", "exec"), {"shoal": shoal})
    assert re.search("gemm at é/model.py:3,.*allocated at é/model.py:1,", str(caught.value), re.S)


def test_every_slice_of_a_trace_has_the_line_of_its_call(tmp_path):
    calls = [
        "a, b = shoal.to_device([np.eye(2), np.ones((2, 2))], 'sim')",
        "shoal.zeros(2, device='sim')",
        "shoal.copy(np.ones((2, 2), 'd,f')['f0'], out=b.mT)",
        "b.numpy()",
        *(f"shoal.{name}(a, b)" for name in ("gemm", "symm", "hemm", "syr2k", "her2k", "trmm")),
        *(f"shoal.{name}(a, b)" for name in ("trsm", "solve_triangular", "solve", "potrs")),
        *(f"shoal.{name}(a)" for name in ("syrk", "herk", "cholesky", "potri", "inv")),
        "shoal.getrs(*shoal.getrf(a), b)",
    ]
    path = tmp_path / "trace.json"
    run_script("\n".join(["import numpy as np, shoal", *calls]), SHOAL_TRACE=os.fspath(path))
    events = json.loads(path.read_text())["traceEvents"]
    sources = {event["args"]["source"] for event in events if event["ph"] == "X"}
    assert sources == {f"<string>:{line + 2}" for line in range(len(calls))}


def test_only_so_many_file_names_are_kept():
    run_script(
        """
        import pytest, shoal
        def report(name):
            code = compile('shoal.syrk(shoal.empty((1, 1), device="sim"))', name, "exec")
            return str(pytest.raises(shoal.Hazard, exec, code, {"shoal": shoal}).value)
        reports = [report(f"{number}{'x' * 100_000}.py") for number in range(12)]
        assert "x.py:1" in reports[0] and "<python>:1" in reports[-1]
        assert report(f"0{'x' * 100_000}.py").count("x.py:1") == 2
        """
    )
