"""Packs the VS Code extension. It is plain JavaScript, so it needs no other build."""

import hashlib
import json
import mimetypes
import zipfile
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import tephra
from tephra.cached_property import cached_property

_ASSETS = {
    "package.json": "Code.Manifest",
    "README.md": "Services.Content.Details",
    "LICENSE.txt": "Services.Content.License",
    "media/icon.png": "Services.Icons.Default",
}


class Vsix:
    def __init__(self) -> None:
        # In a wheel the extension is inside the package; in a clone it is beside it.
        package = Path(tephra.__file__).parent
        in_wheel = (package / "vscode").is_dir()
        self._folder = package / "vscode" if in_wheel else package.parent / "editors" / "vscode"
        self._manifest: dict[str, Any] = json.loads((self._folder / "package.json").read_bytes())
        self.id = "{publisher}.{name}".format_map(self._manifest)

    @cached_property
    def version(self) -> str:
        """The version number plus a digest of the files, since two commits may share a number."""
        digest = hashlib.sha256(repr(sorted(self._files.items())).encode())
        return f"{self._manifest['version']}+{digest.hexdigest()[:8]}"

    def packed(self) -> bytes:
        manifest = json.dumps(self._manifest | {"version": self.version}, indent=2).encode()
        files = self._files | {"package.json": manifest}
        entries = {f"extension/{name}": data for name, data in files.items()}
        entries["extension.vsixmanifest"] = _xml(self._package_manifest())
        entries["[Content_Types].xml"] = _xml(_content_types(list(entries)))
        packed = BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in entries.items():
                archive.writestr(name, data)
        return packed.getvalue()

    @cached_property
    def _files(self) -> dict[str, bytes]:
        patterns = ["package.json", *self._manifest["files"]]
        paths = sorted(path for pattern in patterns for path in self._folder.glob(pattern))
        files = {path.relative_to(self._folder).as_posix(): path.read_bytes() for path in paths}
        licence = distribution("tephra-clipboard").read_text("licenses/LICENSE") or ""
        return files | {"LICENSE.txt": licence.encode()}

    def _package_manifest(self) -> Element:
        about = self._manifest
        schema = "http://schemas.microsoft.com/developer/vsx-schema/2011"
        root = Element("PackageManifest", Version="2.0.0", xmlns=schema)
        metadata = SubElement(root, "Metadata")
        identity = {"Id": about["name"], "Version": self.version, "Publisher": about["publisher"]}
        SubElement(metadata, "Identity", identity, Language="en-US")
        SubElement(metadata, "DisplayName").text = about["displayName"]
        SubElement(metadata, "Description").text = about["description"]
        installation = SubElement(root, "Installation")
        SubElement(installation, "InstallationTarget", Id="Microsoft.VisualStudio.Code")
        assets = SubElement(root, "Assets")
        for name, kind in _ASSETS.items():
            asset = {"Type": f"Microsoft.VisualStudio.{kind}", "Path": f"extension/{name}"}
            SubElement(assets, "Asset", asset, Addressable="true")
        return root


def _content_types(names: list[str]) -> Element:
    root = Element("Types", xmlns="http://schemas.openxmlformats.org/package/2006/content-types")
    for suffix in sorted({PurePosixPath(name).suffix for name in names}):
        kind = mimetypes.types_map.get(suffix, "application/octet-stream")
        SubElement(root, "Default", Extension=suffix, ContentType=kind)
    return root


def _xml(root: Element) -> bytes:
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))
