"""kgrag as a user installs it: in an empty environment, away from the checkout."""

import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.heavy
ROOT = Path(__file__).parent.parent


def run(*command, cwd):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_a_wheel_and_a_git_url_both_run_the_demo_without_torch(tmp_path):
    if not shutil.which("git"):
        pytest.skip("needs git")
    venv.create(tmp_path / "env", with_pip=True)
    pip, kgrag = tmp_path / "env/bin/pip", tmp_path / "env/bin/kgrag"
    install = [pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt"]

    run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, cwd=tmp_path)
    run(*install, *tmp_path.glob("*.whl"), cwd=tmp_path)
    demo = run(kgrag, "demo", cwd=tmp_path)
    assert "iPhone 15 Pro" in demo
    assert "Embedded with gensim" in demo

    url = ROOT.as_uri().replace("file://", "git+file://localhost")  # an older pip wants a host
    run(pip, "uninstall", "--yes", "kgrag", cwd=tmp_path)
    run(*install, f"kgrag[rdf2vec] @ {url}", cwd=tmp_path)
    run(*install, "--no-deps", "pyrdf2vec", cwd=tmp_path)
    assert run(kgrag, "demo", cwd=tmp_path) == demo.replace("gensim", "pyRDF2Vec")
    assert "torch" not in run(pip, "list", cwd=tmp_path)
