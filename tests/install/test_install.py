"""A built wheel and an install from git, each in a clean environment outside the checkout.

The wheel's environment is writable and meets the dashboard first. The one from git, which holds
the last commit, is read-only and meets the library first.
"""

import os
import subprocess
import sys
import tomllib
import zipfile

import pytest

from benchmarks.serving import ROOT, serve
from benchmarks.tab import Tab

pytestmark = pytest.mark.skipif(
    not os.environ.get("CI"), reason="installing everything twice takes minutes: set CI=true"
)

LIBRARY = """
import importlib.util
import sys
from descentlab import core
from descentlab.core.export.snippet import fit_snippet

assert not any(map(importlib.util.find_spec, ["core", "pages", "dashboard", "launcher"]))
run = core.cross_validate(core.load_dataset("breast_cancer"), core.Settings(split="kfold"))
assert "<html" in core.export_report(run)
exec(fit_snippet(run))
assert "streamlit" not in sys.modules
print(f"{run.scores().f1.mean():.4f}")
"""


class Install:
    """A new virtual environment, and a user with an empty home and a table in another folder."""

    def __init__(self, base, requirement):
        self.venv, self.home, self.folder = base / "venv", base / "home", base / "work"
        self.home.mkdir()
        self.folder.mkdir()
        rows = "".join(f"{i},{i % 7},{'yes' if i > 20 else 'no'}\n" for i in range(40))
        (self.folder / "my table.csv").write_text(f"age,day,label\n{rows}")
        output([sys.executable, "-m", "venv", self.venv])
        output([self.venv / "bin" / "pip", "install", requirement], cwd=base)
        (self.package,) = self.venv.glob("lib/*/site-packages/descentlab")
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.home)}
        # Root may write anywhere, unless it gives up that right.
        self.prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def command(self, name):
        return [*self.prefix, str(self.venv / "bin" / name)]

    def run(self, name, *arguments):
        return output([*self.command(name), *arguments], cwd=self.folder, env=self.environment)

    def check_library(self):
        assert self.run("python", "-c", LIBRARY).splitlines()[-1] == "0.9497"

    def check_dashboard(self, browser, *arguments):
        command = [
            *self.command("descentlab"),
            *arguments,
        ]  # serve adds the port's flag after these
        with serve(command=command, folder=self.folder, environment=self.environment) as server:
            tab = Tab(browser, server.url)
            assert "0.9497" in tab.headline[0]
            assert tab.figure("loss", "plot.data.length") > 0
            assert text_colour(tab) == theme()["light"]["textColor"].upper()
            tab.choose("Dataset", "my table.csv")
            tab.go_to("Export")
            assert "from descentlab.core import LinearClassifier" in tab.text
            assert "my_table.npz" in tab.text
            assert tab.tracebacks == []
            tab.close()


def output(command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=1200, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def theme():
    return tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))["theme"]


def text_colour(tab):
    rgb = "app => getComputedStyle(app).color.match(/\\d+/g).map(Number)"
    return "#" + bytes(tab.page.get_by_test_id("stApp").evaluate(rgb)).hex().upper()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by way of a source archive, so that a file missing from either shows."""
    folder = tmp_path_factory.mktemp("dist")
    output([sys.executable, "-m", "build", "--outdir", folder, ROOT], cwd=folder)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_source_file_under_one_package_and_no_cache(wheel):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    sources = {"__init__.py", "__main__.py", "dashboard.py", ".streamlit/config.toml"}
    for folder in ("core", "pages"):
        files = (path.relative_to(ROOT) for path in (ROOT / folder).rglob("*") if path.is_file())
        sources |= {path.as_posix() for path in files if "__pycache__" not in path.parts}
    assert packed == {f"descentlab/{name}" for name in sources}


def test_the_wheel_with_the_dashboard_used_first(wheel, browser, tmp_path):
    install = Install(tmp_path, wheel)
    assert "descentlab table.csv" in " ".join(install.run("descentlab", "--help").split())
    install.check_dashboard(browser, "my table.csv")
    install.check_library()
    assert any(install.package.rglob("*.nbi"))  # so the two did meet in one Numba cache


def test_a_read_only_install_from_git_with_the_library_used_first(browser, tmp_path):
    install = Install(tmp_path, f"git+{ROOT.as_uri()}")
    output(["chmod", "-R", "a-w", install.venv, install.home])
    try:
        install.check_library()  # with nowhere to keep compiled kernels
        output(["chmod", "u+w", install.home])
        install.check_library()
        install.check_dashboard(browser, "--", "my table.csv")
        assert any(install.home.rglob("*.nbi"))
        assert not any(install.package.rglob("*.nbi"))
    finally:
        output(["chmod", "-R", "u+w", tmp_path])
