"""Extracts a page's inline fonts and images into separate files, so that its text loads first."""

import base64
import hashlib
import io
import re
from functools import cache

from PIL import Image

_INLINE_ASSET = re.compile(
    r"""(?:(?<=url\()|(?<= src=")|(?<= srcset="))data:(font/woff2|image/png);base64,([\w+/=]+)"""
)


def extract_assets(text: str, assets: dict[str, bytes]) -> str:
    """Replace each data URI in the HTML or CSS `text` with a path, and add its file to `assets`."""

    def replace_with_path(match: re.Match[str]) -> str:
        path, assets[path] = _decode_asset(*match.groups())
        return path

    return _INLINE_ASSET.sub(replace_with_path, text)


@cache
def _decode_asset(media_type: str, encoded: str) -> tuple[str, bytes]:
    """Return the content-addressed path and the bytes of a base64 asset. A PNG becomes WebP."""
    content = base64.b64decode(encoded)
    name = hashlib.sha256(content).hexdigest()[:12]
    if media_type == "font/woff2":
        return f"assets/{name}.woff2", content
    Image.open(io.BytesIO(content)).save(buffer := io.BytesIO(), "webp", lossless=True)
    return f"assets/{name}.webp", buffer.getvalue()
