"""Writes the inputs of kmers.sh into this folder, from the genome in genome.fa.

With the argument `large`, it writes the two that take long.
"""

import math
import random
import sys
from collections.abc import Iterable

random.seed(1)
with open("genome.fa", "rb") as lines:
    GENOME = b"".join(line.strip() for line in lines if not line.startswith(b">"))
COMPLEMENTS = bytes.maketrans(b"ACGT", b"TGCA")


def changed(sequence: bytes, rate: float) -> bytearray:
    """A copy in which each base is another with this chance."""
    copy, at = bytearray(sequence), -1
    while (at := at + 1 + int(math.log(1 - random.random(), 1 - rate))) < len(copy):
        copy[at] = random.choice(b"ACGT".replace(copy[at : at + 1], b""))
    return copy


def piece(sequence: bytes, length: int) -> bytes:
    """A random piece of either strand."""
    start = random.randrange(len(sequence) - length + 1)
    forward = sequence[start : start + length]
    return forward.translate(COMPLEMENTS)[::-1] if random.getrandbits(1) else forward


def save(name: str, sequences: Iterable[bytes | bytearray]) -> None:
    with open(name, "wb") as file:
        file.writelines(b">%d\n%s\n" % record for record in enumerate(sequences, 1))


def save_reads(name: str, genome: bytes, reads: int) -> None:
    with open(name, "wb") as file:
        for number in range(reads):
            read = changed(piece(genome, 150), 0.005)
            file.write(b"@%d\n%s\n+\n%s\n" % (number, read, b"I" * 150))


if sys.argv[1:] == ["large"]:
    bases = random.randbytes(50_000_000).translate(b"ACGT" * 64)
    save_reads("large.fq", bases, 10_000_000)
    save("30M.fa", [bases[:30_000_030]])
    sys.exit()

save_reads("reads.fq", GENOME, len(GENOME) * 30 // 150)

# Each random sequence has a thousand 31-mers.
for millions in (10, 100):
    sequences = (random.randbytes(1030).translate(b"ACGT" * 64) for _ in range(millions * 1000))
    save(f"{millions}M.fa", sequences)

stretch = GENOME[:500_000]
for number in range(200):
    save(f"sample{number:03}.fa", [changed(stretch, 0.001)])
save("asked.fa", (piece(stretch, 1030) for _ in range(100)))
