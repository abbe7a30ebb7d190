import ast
from pathlib import Path

import farkle_sim

STEPS, KERNELS = {"inlined", "outlined"}, {"kernel", "lean_kernel"}


def marks(function):
    return {getattr(decorator, "id", None) for decorator in getattr(function, "decorator_list", ())}


def test_only_compiled_code_calls_a_step():
    """A step has no entry from Python, and to call it from there would crash."""
    root = Path(farkle_sim.__file__).parent
    modules = {path: ast.parse(path.read_text("utf-8")).body for path in root.rglob("*.py")}
    steps = {(p, f.name) for p, body in modules.items() for f in body if marks(f) & STEPS}
    wrong = []
    for path, body in modules.items():
        known = {name for home, name in steps if home == path} | {
            name.asname or name.name
            for line in body
            if isinstance(line, ast.ImportFrom) and line.level and line.module
            for name in line.names
            if (path.parents[line.level - 1] / f"{line.module.replace('.', '/')}.py", name.name)
            in steps
        }
        for plain in (part for part in body if not marks(part) & (STEPS | KERNELS)):
            calls = (node.func for node in ast.walk(plain) if isinstance(node, ast.Call))
            wrong += [(path.name, f.id) for f in calls if getattr(f, "id", None) in known]
    assert len(steps) > 50 and not wrong
