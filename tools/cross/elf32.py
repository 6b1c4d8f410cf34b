"""Reads what the tools here need of a 32-bit ELF file. Any other has no sections: the linker will say what it is."""

import struct
from dataclasses import dataclass
from pathlib import Path

SYMBOL_TABLE, NO_BITS = 2, 8
ALLOCATED = 2
GLOBAL = 1


@dataclass(frozen=True)
class Section:
    name: str
    type: int
    flags: int
    address: int
    data: bytes
    link: int


@dataclass(frozen=True)
class Object:
    path: Path
    defines: frozenset[str]
    needs: frozenset[str]  # Without the weak references, which bring nothing into a program.


def string_at(table: bytes, offset: int) -> str:
    return table[offset:table.find(b"\0", offset)].decode(errors="replace")


def byte_order(file: bytes) -> str:
    return ">" if file[5:6] == b"\2" else "<"


def sections_of(file: bytes) -> list[Section]:
    if not file.startswith(b"\x7fELF\1"):
        return []
    try:
        start, count, names = struct.unpack_from(f"{byte_order(file)}I12x2H", file, 32)
        headers = [struct.unpack_from(f"{byte_order(file)}7I", file, start + 40 * number) for number in range(count)]
        return [Section(string_at(file, headers[names][4] + name), kind, flags, address,
                        b"" if kind == NO_BITS else file[offset:offset + size], link)
                for name, kind, flags, address, offset, size, link in headers]
    except (struct.error, IndexError):
        return []


def read_object(path: Path) -> Object:
    file = path.read_bytes() if path.is_file() else b""
    sections = sections_of(file)
    symbols = [(string_at(sections[table.link].data, name), info >> 4, section)
               for table in sections if table.type == SYMBOL_TABLE
               for name, info, section in struct.iter_unpack(f"{byte_order(file)}I8xBxH", table.data) if info >> 4]
    return Object(path, frozenset(name for name, _, section in symbols if section),
                  frozenset(name for name, binding, section in symbols if not section and binding == GLOBAL))


def image(program: Path) -> object:
    """Equal for two programs that load the same bytes at the same addresses."""
    file = program.read_bytes()
    return [(section.address, section.data) for section in sections_of(file) if section.flags & ALLOCATED] or file
