import numpy as np
import pytest
from support import Place


@pytest.fixture(params=["numpy", "reference", "sim"])
def place(request):
    return Place(request.param)


@pytest.fixture(params=["float32", "float64", "complex64", "complex128"])
def dtype(request):
    return np.dtype(request.param)


@pytest.fixture
def rng():
    return np.random.default_rng(20)
