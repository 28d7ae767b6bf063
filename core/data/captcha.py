"""Single captcha characters, drawn from a seed: dark ink on light paper, as raw 0–255 pixels."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .dataset import Dataset

CHARACTERS = "2357AEKRak"
N_IMAGES = 2000
SIDE = 14
MAX_SHIFT = 1.0  # pixels
MAX_TURN = 20  # degrees
SPECKLED_SHARE = 0.04
# Characters are moved at this many times their final size, so that the edges come out smooth.
ZOOM = 3


def draw_captchas() -> Dataset:
    random = np.random.default_rng(0)
    y = random.permutation(np.arange(N_IMAGES) % len(CHARACTERS))
    upright = [_upright(character) for character in CHARACTERS]
    turns = random.uniform(-MAX_TURN, MAX_TURN, N_IMAGES)
    shifts = ZOOM * random.uniform(-MAX_SHIFT, MAX_SHIFT, (N_IMAGES, 2))
    moved = [
        upright[code].rotate(turn, translate=tuple(shift), fillcolor=255).reduce(ZOOM)
        for code, turn, shift in zip(y, turns, shifts, strict=True)
    ]
    X = np.array([np.frombuffer(image.tobytes(), np.uint8) for image in moved])
    speckled = random.random(X.shape) < SPECKLED_SHARE
    X[speckled] = random.integers(0, 256, speckled.sum())
    names = [f"pixel_{row}_{column}" for row, column in np.ndindex(SIDE, SIDE)]
    note = (
        f"Generated from a seed: {N_IMAGES:,} characters, shifted, turned and speckled, "
        f"as {SIDE} × {SIDE} raw pixels from 0 (black) to 255 (white)."
    )
    return Dataset("", X.astype(float), y, names, [*CHARACTERS], [note], image_shape=(SIDE, SIDE))


def _upright(character: str) -> Image.Image:
    side = ZOOM * SIDE
    paper = Image.new("L", (side, side), 255)
    font = ImageFont.load_default(0.85 * side)
    centre = side / 2, side / 2
    ImageDraw.Draw(paper).text(centre, character, 0, font, "mm", stroke_width=1)
    return paper
