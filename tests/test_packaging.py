import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]
LAYERS = {"src/truerate": ""} | {
    name: name for name in ("app", "deployments", "flows", "tasks", "sql")
}


def test_an_install_from_git_has_every_file_and_runs_the_demo_elsewhere(tmp_path):
    uv = shutil.which("uv", path=sysconfig.get_path("scripts"))
    if uv is None:
        pytest.skip("needs uv, which `make setup` installs")
    repository, site = tmp_path / "repository", tmp_path / "site"
    for folder in LAYERS:
        caches = shutil.ignore_patterns("__pycache__")
        shutil.copytree(CHECKOUT / folder, repository / folder, ignore=caches)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(CHECKOUT / name, repository)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], [*identity, "commit", "-m", "All"]):
        subprocess.run(["git", *step], cwd=repository, check=True, capture_output=True)
    install = [uv, "pip", "install", "--python", sys.executable, "--no-cache", "--target", site]
    subprocess.run(
        [*install, "--no-deps", "--no-build-isolation", f"git+{repository.as_uri()}"], check=True
    )

    for folder, package in LAYERS.items():
        files = (path for path in (repository / folder).rglob("*") if path.is_file())
        names = [path.relative_to(repository / folder) for path in files]
        assert [name for name in names if not (site / "truerate" / package / name).exists()] == []
    environment = os.environ | {"PYTHONPATH": str(site)}
    demo = subprocess.run(
        [site / "bin" / "truerate", "demo"], cwd=tmp_path, env=environment, capture_output=True
    )
    assert demo.returncode == 0, demo.stderr
    assert b"The truth:" in demo.stdout
