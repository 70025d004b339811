"""Make the README's pictures: `python examples/screenshot.py [docs/images]`.

The report is of the model-written reviews in `reviews.csv`.
This needs Pillow, and `chromium` on PATH.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from PIL import Image, ImageOps

from spacy_adacomp import render

TEXT = "The plot is not bad at all, but the ending went to the dogs."
REVIEWS = Path(__file__).with_name("reviews.csv")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--hide-scrollbars",
    "--disable-lcd-text",
    "--force-device-scale-factor=2",
    "--run-all-compositor-stages-before-draw",
]


def tree_picture() -> Image.Image:
    nlp = spacy.blank("en")
    nlp.add_pipe("adacomp")
    image = photograph(render(nlp(TEXT), page=True, jupyter=False), height=1100)
    # The rules run the page's whole width, so only what is darker decides the right edge.
    left, top, _, bottom = ImageOps.invert(image).getbbox()
    _, _, right, _ = image.convert("L").point(lambda grey: grey < 128).getbbox()
    return ImageOps.expand(image.crop((left, top, right + 32, bottom)), 32, "white")


def report_picture() -> Image.Image:
    """The top of the page, with its first row opened."""
    command = [sys.executable, "-m", "spacy_adacomp"]
    scored = subprocess.check_output([*command, "annotate", REVIEWS])
    options = ["--output", "-", "--title", "Coffee machine reviews", "--top", "6"]
    page = subprocess.check_output([*command, "report", "-", *options], input=scored).decode()
    return photograph(page.replace("<details", "<details open", 1), height=785)


def photograph(markup: str, *, height: int) -> Image.Image:
    if (chromium := shutil.which("chromium")) is None:
        sys.exit("This needs chromium on PATH.")
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        page, shot = Path(folder, "page.html"), Path(folder, "page.png")
        page.write_text(markup, encoding="utf-8")
        command = [chromium, *FLAGS, f"--window-size=1100,{height}"]
        command += [f"--user-data-dir={folder}", f"--screenshot={shot}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # Chromium will not start as root with it
        subprocess.run([*command, page.as_uri()], check=True, capture_output=True, timeout=120)
        with Image.open(shot) as window:
            return window.convert("RGB")


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, image in ("tree.png", tree_picture()), ("report.png", report_picture()):
        image.quantize(256, Image.Quantize.MAXCOVERAGE).save(folder / name, optimize=True)
        print(f"Wrote {folder / name} ({(folder / name).stat().st_size // 1000} kB).")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "docs/images"))
