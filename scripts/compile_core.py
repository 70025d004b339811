"""Compiling `spacy_adacomp/core/src`, once for each set of vector instructions.

python scripts/compile_core.py FOLDER [OPTION...]
"""

import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import setuptools  # noqa: F401 (it supplies distutils)

SOURCES = Path(__file__).parent.parent / "spacy_adacomp" / "core" / "src"

#: With no fused multiply-add, every build gives the same bits.
_GCC = "-std=c11 -O3 -g0 -ffp-contract=off -fno-math-errno -fno-trapping-math -fvisibility=hidden"
_MSVC = "/std:c11 /O2 /fp:precise"
#: For GCC and Clang, and for MSVC. PyTorch asks no less of a processor for each of these names.
_X86 = {
    "avx2": ("-mavx2", "/arch:AVX2"),
    "avx512": (
        "-mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512",
        "/arch:AVX512",
    ),
}


def compile_core(folder: Path, options: Sequence[str] = ()) -> None:
    """Write each build as `NAME.bin`. `options` are for both the compiler and the linker."""
    from distutils.ccompiler import get_default_compiler, new_compiler
    from distutils.sysconfig import customize_compiler

    compiler = new_compiler()
    customize_compiler(compiler)
    is_msvc = get_default_compiler() == "msvc"
    is_x86 = sysconfig.get_platform().endswith(("x86_64", "amd64"))
    sources = sorted(map(str, SOURCES.glob("*.c")))
    for name, flags in ({"baseline": ("", "")} | (_X86 if is_x86 else {})).items():
        arguments = f"{_MSVC if is_msvc else _GCC} {flags[is_msvc]}".split()
        with TemporaryDirectory() as scratch:
            objects = compiler.compile(sources, scratch, extra_postargs=[*arguments, *options])
            compiler.link_shared_object(
                objects,
                str(folder / f"{name}.bin"),
                libraries=[] if is_msvc else ["m"],
                extra_postargs=list(options),
                build_temp=scratch,
            )


if __name__ == "__main__":
    compile_core(Path(sys.argv[1]), sys.argv[2:])
