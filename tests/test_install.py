"""The package as users install it, outside the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, **how):
    return subprocess.run(
        list(map(str, command)), check=True, capture_output=True, text=True, **how
    )


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def files_under(folder):
    return {f for f in folder.rglob("*") if f.is_file() and f.suffix != ".pyc"}


def test_the_wheel_has_every_file_of_the_package(wheel):
    with zipfile.ZipFile(wheel) as archive:
        packed = {ROOT / name for name in archive.namelist() if name.startswith("farkle_sim/")}
    assert packed == files_under(ROOT / "farkle_sim")


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_two_reports_at_once_from_a_read_only_install(source, wheel, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "env")
    tools, cache = tmp_path / "env" / "bin", {"FARKLE_SIM_CACHE": str(tmp_path / "cache")}
    run(tools / "pip", "install", wheel if source == "wheel" else f"git+{ROOT.as_uri()}")
    package = next((tmp_path / "env").rglob("site-packages/farkle_sim"))
    installed = files_under(package)
    run("chmod", "-R", "a-w", package)
    try:
        command = [tools / "farkle-sim", "report", "--quick", "--out"]
        both = [subprocess.Popen([*command, o], cwd=tmp_path, env=os.environ | cache) for o in "ab"]
        assert [report.wait() for report in both] == [0, 0]
    finally:
        run("chmod", "-R", "u+w", package)
    assert (tmp_path / "a/index.html").read_bytes() == (tmp_path / "b/index.html").read_bytes()
    assert files_under(package) == installed
