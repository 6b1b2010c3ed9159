"""Install uv from PyPI into the given folder, with any Python from 3.9, even one without pip."""

import hashlib
import importlib.util
import json
import subprocess
import sys
import tempfile
import urllib.parse
import urllib.request
from pathlib import Path

PIP_WHEEL = "pip-25.0.1-py3-none-any.whl"  # it runs on Python 3.8 and later


def download_pip(folder: Path) -> Path:
    """Debian's Python comes without pip, which can run straight from its wheel."""
    index = "https://pypi.org/simple/pip/"
    request = urllib.request.Request(
        index, headers={"Accept": "application/vnd.pypi.simple.v1+json"}
    )
    with urllib.request.urlopen(request) as page:
        entry = next(file for file in json.load(page)["files"] if file["filename"] == PIP_WHEEL)
    with urllib.request.urlopen(urllib.parse.urljoin(index, entry["url"])) as download:
        wheel = download.read()
    if hashlib.sha256(wheel).hexdigest() != entry["hashes"]["sha256"]:
        sys.exit("The download of pip was damaged. Try again.")
    (folder / PIP_WHEEL).write_bytes(wheel)
    return folder / PIP_WHEEL / "pip"


def main(target: str) -> int:
    print(f"Getting uv, into {target}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        has_pip = importlib.util.find_spec("pip") is not None
        pip = ["-m", "pip"] if has_pip else [str(download_pip(Path(scratch)))]
        options = ["--quiet", "--disable-pip-version-check", "--upgrade", "--only-binary=:all:"]
        return subprocess.call(
            [sys.executable, *pip, "install", *options, "--target", target, "uv"]
        )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
