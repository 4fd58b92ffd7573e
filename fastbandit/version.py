"""Which fastbandit this is."""

import hashlib
from pathlib import Path

__version__ = "0.2.0"


def _digest_of_sources() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"), key=Path.as_posix)
    text = b"".join(path.read_bytes() for path in sources)
    return hashlib.sha256(text.replace(b"\r\n", b"\n")).hexdigest()[:16]


# Taken on import, since an upgrade may replace the files while this process still runs the old code.
SOURCE_DIGEST = _digest_of_sources()
