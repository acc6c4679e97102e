"""Sets up .venv on first use, then runs the app or the tests. It needs nothing but Python.

python start.py [OPTIONS OF ubss app]
python start.py test [OPTIONS OF pytest]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install(extra: str) -> None:
    """Install ubss with this extra, unless that was done for these requirements in this place."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    digest = hashlib.sha256(recipe + os.fsencode(ROOT)).hexdigest()[:16]
    stamp = ENVIRONMENT / f"installed-{digest}{extra}"
    if stamp.exists() and Path(PYTHON).exists():
        return
    print("Installing into .venv. This takes a minute or two, once.", flush=True)
    try:
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        subprocess.run(
            [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extra}"], cwd=ROOT, check=True
        )
    except subprocess.CalledProcessError:
        sys.exit("The installation failed; the cause is above. Check the network, then run this again.")
    stamp.touch()


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before anything checks the version)
        sys.exit(f"ubss needs Python 3.11 or newer; this is {sys.version.split()[0]}.")
    if arguments[:1] == ["test"]:
        install("[test]")
        os.chdir(ROOT)
        command = [PYTHON, "-m", "pytest", "-n", "2", "--dist", "loadfile", *arguments[1:]]
    else:
        install("")
        command = [PYTHON, "-m", "ubss_core.cli", "app", *arguments]
    if os.name == "nt":  # there, exec would hand the prompt back while the program still runs
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
