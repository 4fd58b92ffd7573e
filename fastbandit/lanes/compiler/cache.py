"""Compiled kernels on disk. Whatever goes wrong with a file here, the kernel is simply compiled again."""

import hashlib
import pickle
import secrets
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core import caching, compiler, serialize

from ...version import SOURCE_DIGEST

MOST_BYTES = 100_000_000
CHECKSUM_BYTES = 32
# Files are named installation-source-kernel.nbc.
INSTALLATION = hashlib.sha256(bytes(Path(__file__))).hexdigest()[:8]


def cache_folder() -> Path:
    if numba.config.CACHE_DIR:
        return Path(numba.config.CACHE_DIR, "fastbandit")
    from platformdirs import user_cache_path

    return user_cache_path("fastbandit", appauthor=False)


def cached_files() -> list[Path]:
    return list(cache_folder().glob("*-*-*.nbc"))


def keep_on_disk(kernel: Any) -> None:
    """`kernel` has one signature, and a name that tells it from every other."""
    kernel._cache = _KernelFile(kernel.__qualname__)


class _KernelFile(caching.NullCache):
    """Numba's own cache numbers its files through an index, which two machines can write at once."""

    def __init__(self, name: str) -> None:
        self.name = name

    def _path(self, context: Any) -> Path:
        processor = context.codegen().magic_tuple()
        key = f"{self.name} {processor} {sys.version} {numba.__version__} {llvmlite.__version__}"
        kernel = hashlib.sha256(key.encode()).hexdigest()[:24]
        return cache_folder() / f"{INSTALLATION}-{SOURCE_DIGEST}-{kernel}.nbc"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path = self._path(context)
        try:
            content = path.read_bytes()
        except OSError:
            return None
        checksum = content[:CHECKSUM_BYTES]
        data = content[CHECKSUM_BYTES:]
        if checksum != _checksum(path, data):
            return None
        with suppress(OSError):
            path.touch()  # those used least recently go first
        return compiler.CompileResult._rebuild(context, *pickle.loads(data))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        path = self._path(compiled.target_context)
        data = serialize.dumps(compiled._reduce())
        scratch = path.with_stem(path.stem + secrets.token_hex(4))
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            _make_room(len(data))
            try:
                scratch.write_bytes(_checksum(path, data) + data)
                scratch.replace(path)
            finally:
                scratch.unlink(missing_ok=True)


def _checksum(path: Path, data: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + data).digest()


def _make_room(needed: int) -> None:
    """Delete this installation's kernels from before an upgrade, and the oldest of any past the limit."""
    files = {}
    for path in cached_files():
        with suppress(OSError):  # another process may be tidying too
            files[path] = path.stat()
    for path in sorted(files, key=lambda path: -files[path].st_mtime):
        installation, source, *_ = path.name.split("-")
        outdated = installation == INSTALLATION and source != SOURCE_DIGEST
        needed += 0 if outdated else files[path].st_size
        if outdated or needed > MOST_BYTES:
            with suppress(OSError):
                path.unlink()
