import ast
import importlib.metadata
import inspect
from pathlib import Path

import samples

import shoal


def public(names):
    return {name for name in names if not name.startswith("_")}


def test_the_samples_of_the_manual_run():
    namespaces = {}
    for sample in samples.samples():
        if sample.language == "python":
            code = compile("\n" * (sample.line - 1) + sample.text, sample.page, "exec")
            exec(code, namespaces.setdefault(sample.page, {}))
    assert namespaces


def test_the_version_is_the_librarys():
    assert shoal.__version__ == importlib.metadata.version("shoal")


def test_every_public_name_is_listed_and_documented():
    assert public(vars(shoal)) - {"torch"} == set(shoal.__all__)
    for name in shoal.__all__:
        thing = getattr(shoal, name)
        members = (
            [vars(thing)[each] for each in public(vars(thing))] if inspect.isclass(thing) else []
        )
        for each in (thing, *members):
            assert each.__doc__.rstrip().endswith("."), each


def test_the_stubs_name_what_the_module_has():
    folder = Path(shoal.__file__).parent
    assert (folder / "py.typed").exists()

    def compare(stub, thing):
        named = [node for node in stub.body if isinstance(node, ast.ClassDef | ast.FunctionDef)]
        assert public(node.name for node in named) == public(vars(thing)) - {"version"}
        for node in named:
            assert node.name in vars(thing)
            if isinstance(node, ast.ClassDef):
                compare(node, vars(thing)[node.name])

    compare(ast.parse((folder / "_core.pyi").read_text()), shoal._core)
