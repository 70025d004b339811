"""Make the README's picture: `python examples/screenshot.py [docs/images/tree.png]`.

It needs Pillow, and `chromium` on PATH.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from PIL import Image

from spacy_adacomp.display.rendering import render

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
]
#: In pixels: what the page has beside the tree, and above and below it.
BESIDE, ABOVE_AND_BELOW = 32, 250


def main(output: Path) -> None:
    if (chromium := shutil.which("chromium")) is None:
        sys.exit("This needs chromium on PATH.")
    nlp = spacy.blank("en")
    nlp.add_pipe("adacomp")
    markup = render(nlp(TEXT), page=True, jupyter=False)
    width, height = map(int, re.findall(r'viewBox="0 0 (\d+) (\d+)"', markup)[0])

    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        page, shot = Path(folder, "tree.html"), Path(folder, "tree.png")
        page.write_text(markup, encoding="utf-8")
        command = [
            chromium,
            *FLAGS,
            f"--user-data-dir={folder}",
            f"--window-size={width + BESIDE},{height + ABOVE_AND_BELOW}",
            f"--screenshot={shot}",
        ]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # Chromium will not start as root with it
        subprocess.run([*command, page.as_uri()], check=True, capture_output=True, timeout=120)
        with Image.open(shot) as image:  # a palette makes it much smaller
            image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
                output, optimize=True
            )
    print(f"Wrote {output} ({output.stat().st_size // 1000} kB).")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "docs/images/tree.png"))
