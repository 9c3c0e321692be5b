"""How to cite a snapshot."""

from urllib.parse import quote, urlsplit

from server.store.snapshots.catalogue import Snapshot

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_AS_TEXT = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"} | {"\\": r"\textbackslash{}", "~": r"\~{}", "^": r"\^{}"}
)


def bibtex(snapshot: Snapshot, url: str) -> str:
    """It has no author, so `key` is what it sorts by."""
    manifest, at = snapshot.manifest, snapshot.manifest.created_at
    name, host = manifest.name.translate(_AS_TEXT), urlsplit(url).netloc.translate(_AS_TEXT)
    sha256 = snapshot.sha256 + (f" (before withdrawals, {manifest.first_sha256})" if manifest.first_sha256 else "")
    fields = {
        "key": "{Anteproof}",
        "title": f"{{{{Anteproof}} leaderboard{f' at {{{host}}}' if host else ''}, snapshot {{{name}}}}}",
        "year": f"{{{at.year}}}",
        "month": _MONTHS[at.month - 1],
        "howpublished": f"{{\\url{{{quote(url, safe=':/[]%')}}}}}",
        "note": f"{{Made on {at:%Y-%m-%d}, verifier version {manifest.verifier_version}, SHA-256 {sha256}}}",
    }
    lines = ",\n".join(f"  {field} = {value}" for field, value in fields.items())
    return f"@misc{{anteproof-{manifest.name},\n{lines}\n}}"
