"""torch_bmm.py LIBRARY: PyTorch's bmm must run through the preloaded library, and be right."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = """
import numpy, torch
torch.manual_seed(0)
for dtype in torch.float32, torch.float64, torch.complex64, torch.complex128:
    a, b = torch.randn(500, 12, 9, dtype=dtype), torch.randn(500, 10, 9, dtype=dtype).mT
    wanted = numpy.einsum("bik,bkj->bij", a.numpy(), b.numpy())
    torch.testing.assert_close(torch.bmm(a, b), torch.from_numpy(wanted))
"""

with tempfile.TemporaryDirectory() as folder:
    trace = Path(folder, "trace.json")
    settings = {"LD_PRELOAD": sys.argv[1], "SHOAL_TRACE": str(trace)}
    subprocess.run([sys.executable, "-c", PROGRAM], env=os.environ | settings, check=True)
    events = json.loads(trace.read_text())
    events = events["traceEvents"] if isinstance(events, dict) else events
    products = [event for event in events if event.get("name") == "gemm" and event["ph"] == "X"]
    print(*products, sep="\n")
    assert len(products) == 4, events
