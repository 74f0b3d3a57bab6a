"""Install Recuse as a user would, in a new environment outside the checkout, and use it there.

Usage: check_installed.py [SOURCE]. SOURCE is what pip is given, such as a git URL; by default, a wheel built now.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parents[1]
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")


def run(*command: object, expect: int = 0) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode != expect:
        sys.exit(f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def install(folder: Path, source: str | Path | None) -> None:
    if source is None:
        run(*PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
        (source,) = folder.glob("*.whl")
    venv.create(folder / "env")
    pins = ("--constraint", ROOT / "requirements.txt")
    run(*PIP, "--python", folder / "env", "install", "--no-compile", *pins, source)
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    os.environ.update(PATH=f"{scripts}{os.pathsep}{os.environ['PATH']}")
    os.environ.pop("PYTHONPATH", None)


def check_files() -> None:
    """Prompts, skills and the page are files that packaging can drop."""
    package = Path(run("python", "-c", "import recuse; print(recuse.__path__[0])").strip())
    assert package.is_relative_to(Path.cwd()), package
    source = ROOT / "src" / "recuse"
    names = [file.relative_to(source) for file in source.rglob("*") if "__pycache__" not in file.parts]
    assert [name for name in names if not (package / name).exists()] == []


def check_commands() -> None:
    run("python", shutil.copy(ROOT / "examples" / "demo.py", "."))
    run("git", "init", "fork")
    os.chdir("fork")
    Path("a.py").write_text("x = 1\n")
    run("git", "recuse", "install", "claude")
    run("recuse", "review", "--model", "handoff", expect=3)
    assert "reviewer" in run("recuse", "answer")
    run("python", "-c", "import recuse.mcp.server, recuse.models.vendors")
    with subprocess.Popen(["recuse", "ui", "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address, browser = server.stdout.readline().strip(), build_opener(ProxyHandler({}))
            assert b"<title>Recuse" in browser.open(address, timeout=60).read()
            assert b"review" in browser.open(address.replace("/?", "/api/recent?"), b"{}", 60).read().lower()
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as place:
        os.chdir(place)
        install(Path.cwd(), sys.argv[1] if sys.argv[1:] else None)
        check_files()
        check_commands()
        os.chdir(ROOT)
    print("The installed package works.")
