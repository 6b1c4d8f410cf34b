"""Compares Lathe's ARM decoder with llvm-mc, on every 16-bit Thumb encoding and on seeded samples of the 32-bit ones.

    decoder_against_llvm.py LATHE [--samples N] [--seed N]

What llvm-mc decodes, Lathe must decode as the same instruction, and what it refuses, Lathe must not call valid. Where
llvm-mc warns that an encoding is unpredictable, Lathe may refuse it, or must read it alike. The few kinds of encoding
on which llvm-mc departs from the manual are listed in DEPARTURES, and counted.
"""

import argparse
import collections
import random
import re
import subprocess
import sys
import tempfile
from typing import Iterator, NamedTuple

A_PROFILE = ['-mcpu=cortex-a15', '-mattr=+neon']
ARMV8 = ['-mcpu=cortex-a53', '-mattr=+neon,+fp-armv8']
# Asked about what only Lathe decodes: vmaxnm and vminnm, and the M profile's special registers.
OTHER_PROFILES = {False: [ARMV8], True: [ARMV8, ['-mcpu=cortex-m4']]}
IT_EQ = 0xbf08
NOP = 0xbf00
CONDITION = '(?:eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?'


class Reading(NamedTuple):
    text: str  # Empty if it is refused.
    is_doubted: bool = False


def bytes_of(word: int, thumb: bool) -> bytes:
    if not thumb:
        return word.to_bytes(4, 'little')
    return b''.join(half.to_bytes(2, 'little') for half in ([word] if word < 0x10000 else divmod(word, 0x10000)))


def read_by_lathe(lathe: str, words: list[int], thumb: bool) -> list[Reading]:
    with tempfile.NamedTemporaryFile() as image:
        image.write(b''.join(bytes_of(word, thumb) for word in words))
        image.flush()
        command = [lathe, 'lift', image.name, '--base', '0', '--disassemble-all'] + ['--thumb'] * thumb
        lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    readings = []
    for line in lines:
        text, _, comment = line[23:].partition('  ; ')
        if branch := re.fullmatch(r'([bc]\S* (?:r\d, )?)(0x\w+)', text):  # llvm-mc gives the distance from the pc.
            pc = int(line[:10], 16) + (4 if thumb else 8)
            text = f'{branch[1]}#{int(branch[2], 16) - (pc & ~3 if text.startswith("blx") else pc)}'
        readings.append(Reading('' if text.startswith('.inst') else text, comment == 'unpredictable'))
    assert len(readings) == len(words)
    return readings


def read_by_llvm(words: list[int], thumb: bool, flags: list[str]) -> list[Reading]:
    source = ''.join(f'[{" ".join(map(str, bytes_of(word, thumb)))}]\n' for word in words)
    command = ['llvm-mc-22', '--disassemble', '-triple=thumbv7' if thumb else '-triple=armv7', *flags]
    result = subprocess.run(command, input=source, capture_output=True, text=True)
    warnings = {int(line) - 1: kind for line, kind in re.findall(r'<stdin>:(\d+):\d+: warning: (\w+)', result.stderr)}
    texts = iter(result.stdout.splitlines())
    readings = [Reading('') if warnings.get(i) == 'invalid' else Reading(next(texts).strip(), i in warnings)
                for i in range(len(words))]
    assert next(texts, None) is None
    return readings


def number(match: re.Match[str]) -> str:
    return f'#{int(match[1], 0) % 2**32}'


def rotated(match: re.Match[str]) -> str:
    return f'{match[1]}#{int(match[2]) * (2**32 + 1) >> int(match[3]) & 0xffffffff}'


def expanded(match: re.Match[str]) -> str:
    return ', '.join(f'{match[1]}{n}' for n in range(int(match[2]), int(match[3]) + 1))


# Each makes one spelling of two.
SPELLINGS = [(re.compile(pattern.replace('<c>', CONDITION)), replacement) for pattern, replacement in [
    (r'\s*@.*', ''),
    (r'\.w\b|<und>', ''),
    (r'^trap$', 'udf #254'),
    (r'^__brkdiv0$', 'udf #249'),
    (r'^(udf|cbn?z|setend|cpsi[ed])eq', r'\1'),
    (r'^nopeq', 'nop'),
    (r'^(add|sub)w', r'\1'),
    (r'^adr(<c>) (\w+), #-', r'sub\1 \2, pc, #'),
    (r'^adr(<c>) (\w+), ', r'add\1 \2, pc, '),
    (r'^((?:and|eor|sub|rsb|add|adc|sbc|rsc|tst|teq|cmp|cmn|orr|mov|bic|mvn|msr)\w* [\w, ]*)#(\d+), #(\d+)$', rotated),
    (r'#(-?\d+\.\d+(?:e[-+]\d+)?)', lambda match: f'={float(match[1]):.6g}'),
    (r'#(-?(?:0x[0-9a-f]{1,8}\b|[1-9]\d*|0\b))', number),
    (r'#0x0*', '#0x'),
    (r', #0\]', ']'),
    (r'\b([sd])(\d+)-[sd](\d+)', expanded),
    (r'^stmdb(<c>) sp!,', r'push\1'),
    (r'^ldm(<c>) sp!,', r'pop\1'),
    (r'^str(<c>) (\w+), \[sp, #4294967292\]!', r'push\1 {\2}'),
    (r'^ldr(<c>) (\w+), \[sp\], #4$', r'pop\1 {\2}'),
    (r'^vmov(<c>) ([dq]\d+), ([dq]\d+)$', r'vorr\1 \2, \3, \3'),
    (r'^(pkhbt.*), lsl #0', r'\1'),
    (r'^(vext<c>)\.(\d+)(.*#)(\d+)', lambda match: f'{match[1]}{match[3]}{int(match[4]) * int(match[2]) // 8}'),
    (r'^(add\w*) (\w+), (\w+), \2$', r'\1 \2, \2, \3'),
    (r'^(muls?<c>) (\w+), (\w+), \2$', r'\1 \2, \3'),
    (r'^(\w+) (\w+), \2, ', r'\1 \2, '),
    (r'^(rsbs?<c>) (\w+), (\w+)$', r'\1 \2, \3, #0'),
    (r'#0x([0-9a-f]{1,8})$', lambda match: f'#{int(match[1], 16)}'),
    (r'^(isb<c>) (?!sy)(\w+)', lambda match: f'{match[1]} #{DOMAINS.index(match[2])}'),
    (r'^csdb(<c>)', r'hint\1 #20'),
    (r'^(p?)ssbb', lambda match: 'dsb #4' if match[1] else 'dsb #0'),
    (r'^(msr<c> \w*psr)_nzcvq', r'\1'),
]]
DOMAINS = '0 1 oshst osh 4 5 nshst nsh 8 9 ishst ish 12 13 st sy'.split()


def canonical(text: str) -> str:
    for pattern, replacement in SPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def agree(ours: Reading, theirs: Reading) -> bool:
    if not theirs.text:
        return not ours.text or ours.is_doubted
    if not ours.text:
        return theirs.is_doubted
    mine, other = ours.text.lower(), theirs.text.lower().replace('\t', ' ')
    return mine == other or canonical(mine) == canonical(other)


class Departure(NamedTuple):
    reason: str
    ours: str  # Patterns for the start of the two texts. `$` is a refusal.
    theirs: str


DEPARTURES = [
    Departure('llvm-mc takes condition 15 of an IT for 14', r'it\w* al', r'it\w*\tal'),
    # It goes on with d0, or with the names that follow d31 in its own table.
    Departure('a list runs past d31', '$', r'v(ld|st|tb)[^}]*(fpinst2|d(2[89]|3[01])\S*, d[01]\b)'),
    Departure('a list has more than 16 D registers', '$', r'[vf](ldm|stm|push|pop).*\{(d\d+, ){16}'),
    Departure('an FLDMX or FSTMX goes past d15', '$', r'f(ld|st)m\w+x.*d(1[6-9]|[23]\d)\}'),
    Departure("a coprocessor's transfer names VFP", '$', r'(ld|st)c2l?\tp1[01],'),
    Departure('a fixed-point number has a negative count of fraction bits', '$', r'vcvt.*#-'),
    Departure('an MSR writes no field', '$', r'msr\w*\t[CS]PSR,'),
]


def narrow_words(in_it_block: bool) -> Iterator[int]:
    """Each is followed by enough to end any IT block, even if it is refused."""
    for word in range(0xe800):
        is_it = word >> 8 == 0xbf and word & 15
        if in_it_block and not is_it:
            yield from [IT_EQ, word, NOP]
        elif not in_it_block:
            yield from [word] + [0x1888] * 4 if is_it else [word]


def wide_words(count: int, thumb: bool, generator: random.Random) -> Iterator[int]:
    """A third are uniform. In the rest nibbles are often all zeros or all ones, which many encodings require."""
    while count:
        word = generator.getrandbits(32)
        if count % 3:
            for shift in (0, 4, 8, 12, 16, 28):
                word = generator.choice([word, word, word & ~(15 << shift), word | 15 << shift])
        word |= 0xe0000000 * thumb
        if word >= 0xe8000000 or not thumb:
            count -= 1
            yield word


def without_ignored_bits(lathe: str, words: list[int], thumb: bool, ours: list[Reading],
                         differing: list[int]) -> list[int]:
    """Drops each word that Lathe does not call valid, and that llvm-mc encodes as another on which the two agree."""
    asked = [i for i in differing if (not ours[i].text or ours[i].is_doubted) and words[i] > 0xffff * thumb]
    proper = {}
    for i, reading in zip(asked, read_by_llvm([words[i] for i in asked], thumb, A_PROFILE + ['--show-encoding'])):
        if encoding := re.search(r'encoding: \[(\w+),(\w+),(\w+),(\w+)\]', reading.text):
            order = (3, 4, 1, 2) if thumb else (1, 2, 3, 4)
            proper[i] = int.from_bytes([int(encoding[byte], 16) for byte in order], 'little'), reading
    readings = read_by_lathe(lathe, [word for word, _ in proper.values()], thumb) if proper else []
    settled = {i for (i, (word, theirs)), mine in zip(proper.items(), readings)
               if word != words[i] and agree(mine, theirs)}
    return [i for i in differing if i not in settled]


def compare(lathe: str, title: str, words: list[int], thumb: bool) -> int:
    ours = read_by_lathe(lathe, words, thumb)
    theirs = read_by_llvm(words, thumb, A_PROFILE)
    differing = [i for i in range(len(words)) if not agree(ours[i], theirs[i])]
    ignored = len(differing)
    differing = without_ignored_bits(lathe, words, thumb, ours, differing)
    ignored -= len(differing)
    for flags in OTHER_PROFILES[thumb]:
        asked = [i for i in differing if re.match('vmaxnm|vminnm|mrs|msr', ours[i].text)]
        readings = read_by_llvm([words[i] for i in asked], thumb, flags)
        settled = {i for i, reading in zip(asked, readings) if reading.text and agree(ours[i], reading)}
        differing = [i for i in differing if i not in settled]

    departures: collections.Counter[str] = collections.Counter()
    departures['llvm-mc ignores a bit that the manual fixes'] = ignored
    failures = 0
    for i in differing:
        known = [d for d in DEPARTURES if re.match(d.ours, ours[i].text) and re.match(d.theirs, theirs[i].text)]
        if known:
            departures[known[0].reason] += 1
        else:
            failures += 1
            print(f'{words[i]:08x}: Lathe {tuple(ours[i])}, llvm-mc {tuple(theirs[i])}')
    decoded = sum(bool(reading.text) for reading in ours)
    print(f'{title}: {len(words)} encodings, {decoded} decoded, {failures} disagree')
    for reason, count in (+departures).most_common():
        print(f'  {count} where {reason}')
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument('lathe')
    parser.add_argument('--samples', type=int, default=60000, help='of each 32-bit set')
    parser.add_argument('--seed', type=int, default=1)
    options = parser.parse_args()
    generator = random.Random(options.seed)
    runs = [('16-bit Thumb', list(narrow_words(False)), True),
            ('16-bit Thumb in IT blocks', list(narrow_words(True)), True),
            ('32-bit Thumb', list(wide_words(options.samples, True, generator)), True),
            ('A32', list(wide_words(options.samples, False, generator)), False)]
    return min(sum(compare(options.lathe, *run) for run in runs), 1)


if __name__ == '__main__':
    sys.exit(main())
