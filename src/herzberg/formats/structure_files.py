"""Structures from a file of any supported kind, a folder or an archive, each with a name."""

import logging
import lzma
import re
import tarfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path, PurePosixPath

from herzberg.formats import ase_atoms, gaussian, orca, sdf, turbomole, xyz
from herzberg.formats.geometry import Geometry, Rejected
from herzberg.formats.text import decode, read_text
from herzberg.runtime.errors import InputError, PathLike
from herzberg.runtime.limits import check_limit

log = logging.getLogger(__name__)

BANNER_BYTES = 4096
MAX_MEMBER_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 4_000_000_000

XYZ = (".xyz", ".extxyz")
SDF = (".sdf", ".sd", ".mol")
OUTPUTS = (".out", ".log")
CRYSTALS = {".cif": ase_atoms.parse_cif, ".vasp": ase_atoms.parse_poscar}
INPUTS = {".gjf": gaussian.parse_input, ".com": gaussian.parse_input, ".inp": orca.parse_input}
INPUTS |= {".coord": turbomole.parse, ".tmol": turbomole.parse}
ENDINGS = (*XYZ, *SDF, *OUTPUTS, *CRYSTALS, *INPUTS)
ARCHIVES = (".tar", ".tar.xz", ".txz", ".tar.gz", ".tgz", ".tar.bz2")
PACKED = (".zip", ".gz", ".xz", ".bz2", ".7z")


def load(path: PathLike) -> Iterator[Geometry | Rejected]:
    """Yield every structure under `path`: folders in the order of their files' names.

    A bad SDF record, or a folder's file that gives no structure, is `Rejected`; the rest go on.
    """
    path = Path(path)
    try:
        if path.is_dir():
            found = _folder(path)
        elif path.name.lower().endswith(ARCHIVES):
            found = _archive(path)
        elif path.suffix.lower() in PACKED:
            raise InputError(path, None, "of packed files, only tar archives are read; unpack it")
        else:
            found = _file(path, path.stem)
        if (first := next(found, None)) is None:
            message = "there is no structure here; give xyz, SDF, ORCA or Gaussian files"
            raise InputError(path, None, message)
        yield from chain([first], found)
    except OSError as error:
        message = f"{error.strerror or error}; check the name"
        raise InputError(error.filename or path, None, message) from error


def _file(path: Path, stem: str) -> Iterator[Geometry | Rejected]:
    beside = [(key, path.with_name(name)) for key, name in (("chrg", ".CHRG"), ("uhf", ".UHF"))]
    stated = [(key, file, read_text(file).split()) for key, file in beside if file.is_file()]
    for geometry in _named(_frames(path), stem):
        if isinstance(geometry, Rejected):
            yield geometry
            continue
        # xtb's files serve a whole folder, so a file that states its own charge keeps its own spin.
        for key, file, words in stated if geometry.multiplicity is None else ():
            try:
                geometry.take(key, words[0] if words else "")
            except ValueError as error:
                raise InputError(file, 1, f"for {path.name}, {error}") from None
        yield geometry


def _frames(path: Path) -> Iterator[Geometry | Rejected]:
    ending = _ending(path)
    if path.stat().st_size == 0:
        return
    if parse := (CRYSTALS | INPUTS).get(ending):
        yield from parse(read_text(path), path)
    elif ending in OUTPUTS:
        text = read_text(path)
        if orca.wrote(text):
            yield from orca.parse_output(text, path)
        elif gaussian.wrote(text):
            yield from gaussian.parse_output(text, path)
        elif text.partition("\n")[0].strip().isdecimal():  # xtbopt.log
            yield from xyz.load(path)
        else:
            raise InputError(path, None, "this is no ORCA or Gaussian output; give an xyz file")
    else:
        yield from (sdf if ending in SDF else xyz).load(path)


def _ending(path: Path) -> str:
    """The suffix, or the usual one of a format whose files have a fixed name."""
    if path.suffix.lower() in ENDINGS:
        return path.suffix.lower()
    if re.search(r"(?i)poscar|contcar", path.name):
        return ".vasp"
    return ".coord" if path.name.lower() == "coord" else path.suffix.lower()


def _named(frames: Iterator[Geometry | Rejected], stem: str) -> Iterator[Geometry | Rejected]:
    head = list(islice(frames, 2))
    for number, geometry in enumerate(chain(head, frames), 1):
        numbered = stem if len(head) == 1 else f"{stem}_{number}"
        if isinstance(geometry, Rejected):
            yield Rejected(geometry.name or numbered, geometry.error)
            continue
        geometry.stem = numbered
        geometry.name = geometry.name or "/".join(filter(None, (geometry.kind, geometry.stem)))
        yield geometry


def _folder(folder: Path) -> Iterator[Geometry | Rejected]:
    files = _choose(folder)
    stems = Counter(path.stem for path in files)
    for path in files:
        unique = path.relative_to(folder).with_suffix("").as_posix()
        name = path.stem if stems[path.stem] == 1 else unique
        geometries = _file(path, name)
        try:
            first = next(geometries)
        except StopIteration:
            yield Rejected(name, InputError(path, None, "this file is empty; delete it"))
        except InputError as error:
            yield Rejected(name, error)
        else:
            yield from chain([first], geometries)


def _choose(folder: Path) -> list[Path]:
    """One kind of file: xyz and SDF unless they only serve jobs, else outputs, else inputs."""
    visible = (path for path in folder.rglob("*") if _is_visible(path.relative_to(folder)))
    found = sorted(path for path in visible if path.is_file())
    plain = [path for path in found if _ending(path) in XYZ + SDF]
    # For each element with a core potential, ORCA leaves the log of a guess, as job_atom53.out.
    jobs = [path for path in found if not _is_guess(path) and _is_job(path)]
    results = sorted(jobs + [path for path in found if _ending(path) in CRYSTALS])
    inputs = [path for path in found if _ending(path) in INPUTS]
    # ORCA leaves job.xyz and job_trj.xyz, with neither charge nor spin, beside job.out.
    stems = {path.parent / path.stem for path in jobs}
    serve_jobs = all(path.parent / path.stem.removesuffix("_trj") in stems for path in plain)
    files, others = (results, plain) if serve_jobs else (plain, results)
    if others:
        log.info("%s: reading files like %s, not like %s", folder, files[0].name, others[0].name)
    return files or inputs


def _is_guess(path: Path) -> bool:
    match = re.fullmatch(r"(.+)_atom[0-9]+\.out", path.name)
    return match is not None and any(path.with_name(match[1] + x).exists() for x in OUTPUTS)


def _is_job(path: Path) -> bool:
    """Queues and other programs write .out and .log files too."""

    def wrote(text: str) -> bool:
        return orca.wrote(text) or gaussian.wrote(text)

    if _ending(path) in OUTPUTS:
        with suppress(InputError, OSError), path.open("rb") as stream:
            # The banner at the top spares reading a whole job twice.
            return wrote(decode(stream.read(BANNER_BYTES), path)) or wrote(read_text(path))
    return False


def _archive(path: Path) -> Iterator[Geometry | Rejected]:
    """Members are read into memory one by one. Nothing is unpacked, so their names do no harm."""
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                remedy, end = "unpack it first", member.offset_data + member.size
                check_limit("unpacked bytes", end, MAX_UNPACKED_BYTES, remedy=remedy, path=path)
                name = PurePosixPath(member.name)
                if member.isfile() and name.suffix.lower() in XYZ and _is_visible(name):
                    place = f"{path}/{name}"
                    check_limit("bytes", member.size, MAX_MEMBER_BYTES, remedy=remedy, path=place)
                    stream = archive.extractfile(member)
                    text = decode(stream.read() if stream else b"", place)
                    yield from _named(xyz.parse(text.split("\n"), place), name.stem)
            # tarfile takes a cut between members for the end; the decompressor knows better.
            if not archive.fileobj.read(tarfile.RECORDSIZE * 16):
                raise EOFError
    except (tarfile.TarError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(path, None, "the archive is damaged or cut short; get it again") from error


def _is_visible(path: Path | PurePosixPath) -> bool:
    return not any(part.startswith((".", "__MACOSX")) and part != ".." for part in path.parts)
