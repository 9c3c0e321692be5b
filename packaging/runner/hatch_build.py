"""Builds `anteproof-runner` from the full distribution's version and files, without the server.

The packages lie outside this folder, and a symbolic link would be missing from a Windows clone. An sdist carries its
own copy of both, so these hooks do nothing in one.
"""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilder
from hatchling.metadata.plugin.interface import MetadataHookInterface

PACKAGES = ("shared_scoring", "runner")


def full_distribution(root: str) -> WheelBuilder | None:
    """Return the builder of the checkout's own wheel, or None if `root` is an unpacked sdist."""
    return None if Path(root, "PKG-INFO").is_file() else WheelBuilder(str(Path(root).resolve().parents[1]))


class VersionHook(MetadataHookInterface):
    """Gives the runner the full distribution's version."""

    def update(self, metadata: dict[str, Any]) -> None:
        if full := full_distribution(self.root):
            metadata["version"] = full.metadata.version


class FilesHook(BuildHookInterface):
    """Ships the same files of `PACKAGES` as the full wheel, so that the code hash is the same."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable" and (full := full_distribution(self.root)):
            for file in full.recurse_included_files():
                if Path(file.distribution_path).parts[0] in PACKAGES:
                    build_data["force_include"][file.path] = file.distribution_path
