"""The rows' pictures, from files or from a table of pixels: read in the background, and kept while they are in use."""

from collections import OrderedDict
from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtCore import QBuffer, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage

from ...engine.base.problems import Cancel, Refusal
from ...engine.labeling.explain import Portrait, portrait_of
from ...engine.sources.pictures.album import Album, has_pictures
from ..background.jobs import Job, Report
from ..session import Session

# Pictures are read at the next of these sizes, so that resizing the Gallery seldom reads them again.
SIDES = (128, 256, 1024)
MOST_BYTES = 200 * 2**20
# A job reads this many, and then looks again at what is wanted, as the user may have scrolled on.
PICTURES_PER_JOB = 64
# A file this small is read sooner than a job starts.
QUICK_BYTES = 300_000

Key = tuple[int, int]


class Thumbnails(QObject):
    """One per session. An image is None while it is on its way, and null if its file has moved or changed."""

    arrived = Signal()
    turned: bool
    _portrait: Portrait | None

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._job: Job | None = None
        self._asking = QTimer(self, singleShot=True, interval=0)
        self._asking.timeout.connect(self._start)
        self._forget()
        session.closing.connect(self._forget)

    @classmethod
    def of(cls, session: Session) -> "Thumbnails":
        return session.findChild(cls, options=Qt.FindChildOption.FindDirectChildrenOnly) or cls(session)

    @property
    def portrait(self) -> Portrait:
        self._portrait = self._portrait or portrait_of(self._session.dataset)
        return self._portrait

    @property
    def available(self) -> bool:
        return has_pictures(self._session.dataset) or self.portrait.pixels is not None

    def turn(self) -> None:
        """For a table whose pixels are stored column by column."""
        self.turned = not self.turned
        self.arrived.emit()

    def image(self, row: int, side: float, *, soon: bool = False) -> QImage | None:
        """Of about `side` pixels, or smaller. With `soon`, a small file is read at once."""
        dataset = self._session.dataset
        if not has_pictures(dataset):
            return self._from_pixels(row)
        key = row, next((one for one in SIDES if one >= side), SIDES[-1])
        if key not in self._images and soon and _is_quick(dataset.details, row):
            self._keep(key, _read(dataset.details, *key))
        if key in self._images:
            self._images.move_to_end(key)
            return self._images[key]
        self._wanted[key] = None
        # Once the rest of this painting has asked too.
        self._asking.start()
        return next((self._images[row, other] for other in SIDES if (row, other) in self._images), None)

    def html(self, row: int, side: int) -> str:
        """An image tag for rich text, or nothing."""
        image = self.image(row, side, soon=True) if self.available else None
        if image is None or image.isNull():
            return ""
        image, content = fitted(image, side), QBuffer()
        image.save(content, "BMP")  # type: ignore[call-overload]  # the stubs ask for bytes
        return f'<img src="data:image/bmp;base64,{bytes(content.data().toBase64().data()).decode()}">'

    def _forget(self) -> None:
        if self._job:
            # What it has read is of the data that is closing.
            self._job.blockSignals(True)
            self._job.stop()
        self._job = None
        self._images: OrderedDict[Key, QImage] = OrderedDict()
        self._wanted: dict[Key, None] = {}
        self._portrait = None
        self._bytes, self.turned, self.any_missing = 0, False, False

    def _from_pixels(self, row: int) -> QImage:
        values = self.portrait.picture(self._session.dataset.X[row])
        values = values.T if self.turned else values
        gray = np.ascontiguousarray(255 * (values - values.min()) / (np.ptp(values) or 1), dtype=np.uint8)
        return QImage(gray.data, len(gray), len(gray), len(gray), QImage.Format.Format_Grayscale8).copy()

    def _start(self) -> None:
        if self._job is None and self._wanted:
            keys = list(self._wanted)[-PICTURES_PER_JOB:]
            self._job = Job(self, partial(_read_all, self._session.dataset.details, keys))
            self._job.reported.connect(self._receive)
            self._job.ended.connect(self._go_on)
            self._job.start()

    def _go_on(self) -> None:
        self._job = None
        # Whoever still lacks a picture asks again, so those scrolled past are never read.
        self._wanted.clear()
        self.arrived.emit()

    def _receive(self, found: list[tuple[Key, QImage]]) -> None:
        for key, image in found:
            self._keep(key, image)
        self.arrived.emit()

    def _keep(self, key: Key, image: QImage) -> None:
        self.any_missing |= image.isNull() and bool(self._session.dataset.details.digests[key[0]])
        self._bytes += image.sizeInBytes() - self._images.get(key, QImage()).sizeInBytes()
        self._images[key] = image
        while self._bytes > MOST_BYTES:
            self._bytes -= self._images.popitem(last=False)[1].sizeInBytes()


def fitted(image: QImage, side: int) -> QImage:
    return image.scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)


def _is_quick(album: Album, row: int) -> bool:
    with suppress(OSError, ValueError):
        return album.path(row).stat().st_size <= QUICK_BYTES
    return True


def _read_all(album: Album, keys: list[Key], cancel: Cancel, report: Report) -> None:
    for key in keys:
        cancel.check()
        report((key, _read(album, *key)))


def _read(album: Album, row: int, side: int) -> QImage:
    from ...engine.sources.pictures.files.rendering import render

    with suppress(Refusal, MemoryError):
        if album.is_in_place(row):
            image = render(album.path(row), album.levels, side)
            return QImage(image.tobytes(), *image.size, 3 * image.width, QImage.Format.Format_RGB888).copy()
    return QImage()
