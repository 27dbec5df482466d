"""Pictures on their way to a page. None is ever sent as the bytes of the user's file."""

import io

from fastapi import Response
from PIL.Image import Image


def jpeg_response(jpeg: bytes) -> Response:
    # The address holds this run's token, so a browser's copy cannot outlive the ids.
    return Response(jpeg, media_type="image/jpeg", headers={"cache-control": "private, max-age=3600"})


def picture_response(image: Image) -> Response:
    encoded = io.BytesIO()
    image.convert("RGB").save(encoded, "JPEG", quality=92, comment=b"")
    return jpeg_response(encoded.getvalue())
