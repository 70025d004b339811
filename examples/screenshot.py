"""Make the README's picture: `python examples/screenshot.py [docs/images/tree.png]`.

It needs Pillow, and `chromium` on PATH.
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
    "--window-size=1100,1100",
]


def main(output: Path) -> None:
    if (chromium := shutil.which("chromium")) is None:
        sys.exit("This needs chromium on PATH.")
    nlp = spacy.blank("en")
    nlp.add_pipe("adacomp")
    markup = render(nlp(TEXT), page=True, jupyter=False)

    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        page, shot = Path(folder, "tree.html"), Path(folder, "tree.png")
        page.write_text(markup, encoding="utf-8")
        command = [
            chromium,
            *FLAGS,
            f"--user-data-dir={folder}",
            f"--screenshot={shot}",
        ]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # Chromium will not start as root with it
        subprocess.run([*command, page.as_uri()], check=True, capture_output=True, timeout=120)
        with Image.open(shot) as window:
            image = window.convert("RGB")
    # The rules run the page's whole width, so only what is darker decides the right edge.
    left, top, _, bottom = ImageOps.invert(image).getbbox()
    _, _, right, _ = image.convert("L").point(lambda grey: grey < 128).getbbox()
    image = ImageOps.expand(image.crop((left, top, right + 32, bottom)), 32, "white")
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(output, optimize=True)
    print(f"Wrote {output} ({output.stat().st_size // 1000} kB).")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "docs/images/tree.png"))
