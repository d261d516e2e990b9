"""hookd works when it is installed outside the checkout."""

import site
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(*arguments):
    return run(sys.executable, "-m", "pip", *arguments, "--no-deps", "--no-build-isolation", "--no-index")


@pytest.mark.parametrize("origin", ["wheel", "git URL"])
def test_the_demo_works_from(origin, live):
    pip("wheel", ROOT if origin == "wheel" else f"git+file://{ROOT}", "--wheel-dir", live.scratch)
    [wheel] = live.scratch.glob("hookd-*.whl")
    prefix = live.scratch / "it's installed"
    run(sys.executable, "-m", "venv", "--without-pip", prefix)
    run(sys.executable, "-m", "pip", "--python", prefix / "bin/python", "install", "--no-deps", "--no-index", wheel)
    # The libraries are borrowed. A folder that a .pth file names has its own .pth files, and so the checkout, left out.
    next(prefix.glob("lib/python*/site-packages")).joinpath("libraries.pth").write_text(site.getsitepackages()[0])

    place = {"cwd": live.project, "env": live.env}
    assert str(prefix) in run(prefix / "bin/python", "-c", "import hookd_plugins as p; print(p.__file__)", **place)
    assert "Always use pnpm" in run(prefix / "bin/hookd", "demo", **place).partition("Tuesday")[2]
    tracked = run("git", "ls-tree", "-r", "--name-only", "HEAD", "hookd", "plugins", cwd=ROOT).splitlines()
    needed = {name.removeprefix("plugins/") for name in tracked if (ROOT / name).exists()}
    assert needed <= set(zipfile.ZipFile(wheel).namelist())
