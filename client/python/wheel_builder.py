"""pip's build back end for the module, which it packs together with the client library.

It needs nothing from PyPI, because the machines that have GPUs often cannot reach that.
"""

from __future__ import annotations

import base64
import hashlib
import re
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
LIBRARY = "libcotenant.so.1"


def built_library() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        options = ["-DCOTENANT_CLIENT_ONLY=ON", "-GNinja"]
        subprocess.run(["cmake", "-S", str(SOURCE), "-B", folder, *options], check=True)
        subprocess.run(["cmake", "--build", folder], check=True)
        return (Path(folder) / "lib" / LIBRARY).read_bytes()


def record_of(files: dict[str, bytes], own_name: str) -> bytes:
    lines = []
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        lines.append(f"{name},sha256={digest.decode()},{len(content)}\n")
    return "".join([*lines, f"{own_name},,\n"]).encode()


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    version = re.findall(r"cotenant VERSION ([\d.]+)", (SOURCE / "CMakeLists.txt").read_text())[0]
    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_")
    info = f"cotenant-{version}.dist-info"
    module = SOURCE / "client/python/cotenant"
    files = {f"cotenant/{each.name}": each.read_bytes() for each in module.glob("*.*")}
    files[f"cotenant/{LIBRARY}"] = built_library()
    files[f"{info}/LICENSE"] = (SOURCE / "LICENSE").read_bytes()
    files[f"{info}/METADATA"] = (
        f"Metadata-Version: 2.1\nName: cotenant\nVersion: {version}\nRequires-Python: >=3.8\n"
    ).encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    files[f"{info}/RECORD"] = record_of(files, f"{info}/RECORD")

    name = f"cotenant-{version}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory) / name, "w", zipfile.ZIP_DEFLATED) as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)
    return name
