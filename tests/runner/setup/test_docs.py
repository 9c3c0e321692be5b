from pathlib import Path

from runner.setup.parts import COMPANION, PARTS, archive_path


def test_the_manual_steps_give_the_pinned_addresses():
    page = (Path(__file__).parents[3] / "docs/reference/mods.md").read_text(encoding="utf-8")
    for part in PARTS.values():
        assert f"| `{part.name}` | {part.version} |" in page
        if part is not COMPANION:
            assert archive_path(part, "windows", arm=False).replace("x86_64-pc-windows-msvc.zip", "BUILD") in page
