"""Install Recuse as a user would, in a new environment outside the checkout, and use it there.

The main job must run without any extra. Then each extra is added by the command that Recuse prints for it.
Usage: check_installed.py [SOURCE]. SOURCE is what pip is given, such as a git URL; by default, a wheel built now.
"""

import os
import shlex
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
    return done.stderr if expect == 2 else done.stdout


def install(folder: Path, source: str | Path | None) -> None:
    if source is None:
        run(*PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
        (source,) = folder.glob("*.whl")
    os.environ.update(PIP_CONSTRAINT=(ROOT / "requirements.txt").as_uri(), PIP_COMPILE="false")
    venv.create(folder / "env", with_pip=True)
    run(*PIP, "--python", folder / "env", "install", source)
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    os.environ.update(PATH=f"{scripts}{os.pathsep}{os.environ['PATH']}")
    os.environ.pop("PYTHONPATH", None)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command compiles all that it imports


def check_files() -> None:
    """Prompts, skills and the page are files that packaging can drop."""
    package = Path(run("python", "-c", "import recuse; print(recuse.__path__[0])").strip())
    assert package.is_relative_to(Path.cwd()), package
    source = ROOT / "src" / "recuse"
    names = [file.relative_to(source) for file in source.rglob("*") if "__pycache__" not in file.parts]
    assert [name for name in names if not (package / name).exists()] == []


def check_without_extras() -> None:
    run("python", shutil.copy(ROOT / "examples" / "demo.py", "."))
    run("git", "init", "fork")
    os.chdir("fork")
    Path("a.py").write_text("x = 1\n")
    run("git", "recuse", "install", "claude")
    run("recuse", "review", "--model", "handoff", expect=3)
    assert "reviewer" in run("recuse", "answer")
    with subprocess.Popen(["recuse", "ui", "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address, browser = server.stdout.readline().strip(), build_opener(ProxyHandler({}))
            assert b"<title>Recuse" in browser.open(address, timeout=60).read()
            assert b"review" in browser.open(address.replace("/?", "/api/recent?"), b"{}", 60).read().lower()
        finally:
            server.terminate()


def check_extras() -> None:
    requires = run("python", "-c", "from importlib.metadata import requires; print(*requires('recuse'))")
    assert "recuse" not in requires, "pip would look for that name in a package index"
    refusals = [run("recuse", *words, expect=2) for words in (["mcp"], ["review", "--model", "openai:x"])]
    for refusal in refusals:
        run(*shlex.split(refusal.partition("Install it with: ")[2]))
    run("python", "-c", "import recuse.mcp.server, recuse.models.vendors")
    run("recuse", "sweep", "Why?", "--dry-run", "--model", "openai:x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as place:
        os.chdir(place)
        install(Path.cwd(), sys.argv[1] if sys.argv[1:] else None)
        check_files()
        check_without_extras()
        check_extras()
        os.chdir(ROOT)
    print("The installed package works.")
