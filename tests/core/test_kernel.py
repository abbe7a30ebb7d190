import ast
from pathlib import Path

import farkle_sim
from farkle_sim.core.kernel import kernel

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


def doubled(x):
    return 2 * x


def test_a_kernel_survives_a_cache_that_is_crossed_or_damaged(tmp_path, monkeypatch):
    """Two commands at once can leave the code for one type under the name of the other."""
    monkeypatch.setenv("FARKLE_SIM_CACHE", str(tmp_path))

    def hits():
        fresh = kernel(doubled)
        assert (fresh(3), fresh(0.25)) == (6, 0.5)
        return sum(fresh.stats.cache_hits.values())

    assert (hits(), hits()) == (0, 2)
    first, second = sorted(tmp_path.rglob("*.nbc"))
    first.write_bytes(second.read_bytes())
    assert (hits(), hits()) == (1, 2)
    for file in tmp_path.rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert hits() == 0 < hits()


def test_zeros_inside_cached_machine_code_are_noticed(tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_SIM_CACHE", str(tmp_path))
    kernel(doubled)(3)
    (file,) = tmp_path.rglob("*.nbc")
    code = file.read_bytes()
    start = code.index(b"ELF") + 100 if b"ELF" in code else len(code) // 4
    file.write_bytes(code[:start] + bytes(512) + code[start + 512 :])
    for hits in (0, 1):
        fresh = kernel(doubled)
        assert (fresh(3), sum(fresh.stats.cache_hits.values())) == (6, hits)
