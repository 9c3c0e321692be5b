"""What is shipped: the registered hash, the pins and the wheel."""

import os
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from shared_scoring.system.code_hash import code_hash, load_releases
from shared_scoring.system.releases import is_live
from shared_scoring.version import VERSION

ROOT = Path(__file__).resolve().parents[2]


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_trees_own_hash_is_registered():
    assert is_live(load_releases(), VERSION, code_hash()), (
        f"run `server release add`; if {VERSION} is already released, first raise shared_scoring/version.py"
    )


@pytest.mark.parametrize(
    "system", [{"sys_platform": "win32"}, {"sys_platform": "darwin", "platform_machine": "x86_64"}, {}]
)
def test_the_pins_are_exact_hold_no_addresses_and_fit_the_project(system):
    def applies(requirement):
        return not requirement.marker or requirement.marker.evaluate(system)

    lines = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    pins = {}
    for pin in map(Requirement, lines):
        (specifier,) = pin.specifier
        assert specifier.operator == "==" and pin.url is None
        if applies(pin):
            pins[canonicalize_name(pin.name)] = specifier.version
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needs = map(Requirement, project["project"]["dependencies"] + project["dependency-groups"]["dev"])
    for wanted in filter(applies, needs):
        pinned = pins.get(canonicalize_name(wanted.name))
        assert pinned and pinned in wanted.specifier, f"{wanted}: run `sh scripts/update-pins.sh`"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel in an environment that borrows our dependencies but cannot see the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    output(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    environment = folder / "env"
    venv.create(environment, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": environment, "platbase": environment})
    site = Path(paths["purelib"])
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return Path(paths["scripts"], "python"), site


def test_the_wheel_has_the_same_hash_and_its_own_list_of_releases(installed):
    python, site = installed
    assert output(python, "-I", "-m", "runner", "codehash") == code_hash()
    found = output(python, "-I", "-c", "from shared_scoring.system.code_hash import *; print(known_hashes_path())")
    assert Path(found).is_relative_to(site.resolve())
    assert load_releases(Path(found)) == load_releases()


def test_the_wheel_holds_every_file_of_the_packages(installed):
    _, site = installed
    files = [
        path.relative_to(ROOT)
        for package in ("shared_scoring", "runner", "server")
        for path in (ROOT / package).rglob("*")
        if path.is_file() and path.suffix != ".pyc" and not path.name.startswith(".")
    ]
    assert any(path.suffix == ".sql" for path in files)
    assert [path for path in files if not (site / path).is_file()] == []
