"""Small pictures of three kinds that any descriptor tells apart."""

import numpy as np
from PIL import Image

KINDS = ("red", "green", "blue")


def picture(kind, seed, side=48):
    coarse = np.random.default_rng(seed).uniform(0, 130, (16, 16, 1)) + 110 * np.eye(3)[kind]
    return Image.fromarray(coarse.astype(np.uint8)).resize((side, side), Image.Resampling.BICUBIC)


def picture_folder(folder, count=30, labels=2, first_seed=0):
    """Picture N is of kind N % 3. The first few of each kind are in its subfolder."""
    for number in range(count):
        parent = folder / KINDS[number % 3] if number < 3 * labels else folder
        parent.mkdir(parents=True, exist_ok=True)
        picture(number % 3, first_seed + number).save(parent / f"{number}.png")
    return folder


def kind_of(file):
    return KINDS[int(file.rpartition("/")[2].partition(".")[0]) % 3]
