import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from support.readme import WAYS_IN

CHECKOUT = Path(__file__).resolve().parents[1]
LAYERS = {"src/truerate": ""} | {
    name: name for name in ("app", "deployments", "flows", "tasks", "sql")
}


@pytest.mark.parametrize("source", ["git", "wheel"])
def test_an_install_has_every_file_and_runs_the_demo_and_the_readme_elsewhere(source, tmp_path):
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
    offline = ["--python", sys.executable, "--no-cache", "--no-build-isolation"]
    package = f"git+{repository.as_uri()}"
    if source == "wheel":
        built = [
            "build",
            *offline,
            "--wheel",
            "--out-dir",
            tmp_path,
            shutil.copytree(repository, tmp_path / "build"),
        ]
        subprocess.run([uv, *built], check=True)
        (package,) = tmp_path.glob("*.whl")
    subprocess.run(
        [uv, "pip", "install", *offline, "--no-deps", "--target", site, package], check=True
    )

    for folder, inside in LAYERS.items():
        files = (path for path in (repository / folder).rglob("*") if path.is_file())
        names = [path.relative_to(repository / folder) for path in files]
        assert [name for name in names if not (site / "truerate" / inside / name).exists()] == []

    def truerate(folder, arguments, environment):
        environment = os.environ | environment | {"PYTHONPATH": str(site)}
        command = [site / "bin" / "truerate", *arguments]
        ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    assert "The truth:" in truerate(tmp_path, ["demo"], {})
    for follow in WAYS_IN:
        (folder := tmp_path / follow.__name__).mkdir()
        follow(folder, truerate)
