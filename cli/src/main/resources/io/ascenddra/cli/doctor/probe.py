# npu-burn's job and options, for an image with torch_npu. Only real kernels run on a real chip.
import argparse
import json
import time

import torch
import torch_npu  # which adds torch.npu

LARGEST_PIECE, SMALLEST_PIECE = 256 << 20, 16 << 20
MARK, SAMPLE_BYTES = 0xC7, 4096
OUT_OF_MEMORY = 207001

parser = argparse.ArgumentParser()
parser.add_argument("--alloc", type=int, default=0)
parser.add_argument("--seconds", type=float, default=0)
parser.add_argument("--cores", type=int, default=0)
parser.add_argument("--fill", action="store_true")
parser.add_argument("--forever", action="store_true")
options = parser.parse_args()
# probe.sh recognises the line by its first key.
result = dict.fromkeys("devices totalBytes error freeBytes heldBytes usableBytes markedBytes cores busy".split(), 0)


def allocate(size):
    try:
        return torch.empty(size, dtype=torch.uint8, device="npu")
    except RuntimeError as error:
        if "out of memory" not in str(error).lower():
            raise
        return None


def marked_bytes(pieces):
    # Compared on the host, since the chip has no memory left. Nothing that was read is printed.
    return sum(piece.numel() for piece in pieces if bool((piece[:SAMPLE_BYTES].cpu() == MARK).all()))


def fill():
    """Takes all the memory, counts what an earlier run has marked, and leaves its own mark."""
    allocate(SAMPLE_BYTES).fill_(1).cpu()  # loads the kernel while there is room for it
    pieces, size = [], LARGEST_PIECE
    while size >= SMALLEST_PIECE:
        piece = allocate(size)
        if piece is None:
            size //= 2
        else:
            pieces.append(piece)
    result["markedBytes"] = marked_bytes(pieces)
    for piece in pieces:
        piece.fill_(MARK)
    result["usableBytes"] = marked_bytes(pieces)


def limit_cores():
    try:
        torch.npu.set_device_limit(0, options.cores, 2 * options.cores)
        result["cores"] = options.cores
    except (AttributeError, RuntimeError):
        pass  # an older torch_npu or chip; cores stays 0, which means all


def work(matrix):
    for _ in range(10):
        torch.mm(matrix, matrix)
    torch.npu.synchronize()


def measure():
    matrix = torch.zeros(4096, 4096, dtype=torch.float16, device="npu")
    work(matrix)  # the first round also loads the kernel
    start, rounds = time.monotonic(), 0
    while time.monotonic() - start < options.seconds:
        work(matrix)
        rounds += 1
    result["busy"] = rounds / (time.monotonic() - start)
    return matrix


operand = None
result["devices"] = torch.npu.device_count()
if result["devices"]:
    torch.npu.set_device(0)
    if options.cores:
        limit_cores()
    result["totalBytes"] = torch.npu.mem_get_info()[1]
    block = allocate(options.alloc)
    if block is None:
        result["error"] = OUT_OF_MEMORY
    else:
        if options.fill:
            fill()
        if options.seconds:
            operand = measure()
        result["freeBytes"] = torch.npu.mem_get_info()[0]
        result["heldBytes"] = torch.npu.memory_reserved()
print(json.dumps(result), flush=True)
while options.forever and operand is not None:
    work(operand)
