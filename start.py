"""Sets up .venv on first use, then runs the app or the tests. It needs nothing but Python.

python start.py [OPTIONS OF ubss app]
python start.py test [OPTIONS OF pytest]
"""

from __future__ import annotations  # an old Python must get as far as being told which one to install

import hashlib
import os
import platform
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
IDENTIFY = (
    "import platform, sys; print('%d.%d' % sys.version_info[:2], platform.machine(), sys.maxsize > 2**32)"
)


def supported_versions(machine: str) -> list[str]:
    """The Pythons for which every requirement has a wheel, newest first. onnxruntime sets the newest."""
    if sys.platform == "darwin" and machine == "x86_64":
        return ["3.13", "3.12", "3.11"]
    return ["3.14", "3.13", "3.12", "3.11"]


def is_supported(python: list[str]) -> bool:
    """Whether this command starts a 64-bit Python of a supported version."""
    try:
        answer = subprocess.run([*python, "-c", IDENTIFY], capture_output=True, text=True, check=True)
        version, machine, is_64_bit = answer.stdout.split()
    except (OSError, ValueError, subprocess.CalledProcessError):
        return False
    return version in supported_versions(machine) and is_64_bit == "True"


def supported_python() -> list[str]:
    """The command for this Python if it will do, or else for the newest installed one that will."""
    versions = supported_versions(platform.machine())
    others = [["py", f"-{version}"] if os.name == "nt" else [f"python{version}"] for version in versions]
    for python in [[sys.executable], *others]:
        if is_supported(python):
            return python
    sys.exit(
        f"ubss needs a 64-bit Python {versions[-1]} to {versions[0]}; this is {platform.python_version()}. "
        f"Install Python {versions[0]} from python.org, then run this again. Both can stay installed."
    )


def install(extra: str) -> None:
    """Install ubss with this extra, unless that was done for these requirements in this place."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    digest = hashlib.sha256(recipe + os.fsencode(ROOT)).hexdigest()[:16]
    stamp = ENVIRONMENT / f"installed-{digest}{extra}"
    if stamp.exists() and Path(PYTHON).exists():
        return
    if not is_supported([PYTHON]) or not has_pip():
        create = [*supported_python(), "-m", "venv", "--clear", str(ENVIRONMENT)]
        if subprocess.call(create):
            sys.exit("Python couldn't make .venv; the cause is above. Mend that, then run this again.")
    print("Installing into .venv. This takes a minute or two, once.", flush=True)
    # An older release that has a wheel beats the newest one, which would need a compiler.
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--prefer-binary"]
    if subprocess.call([*pip, "--editable", f".{extra}"], cwd=ROOT):
        sys.exit(
            "The installation failed; the cause is above. If a download failed, check the network and the "
            "free disk space, then run this again. If no version of a package was found, README.md lists "
            "the systems that ubss runs on."
        )
    stamp.touch()


def has_pip() -> bool:
    """An attempt to make .venv that was cut short leaves it with none."""
    return subprocess.run([PYTHON, "-c", "import pip"], capture_output=True).returncode == 0


def main(arguments: list[str]) -> None:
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
