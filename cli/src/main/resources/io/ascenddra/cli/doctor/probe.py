# probe.py BYTES SECONDS: npu-burn's job, for an image with torch_npu. Only real kernels run on a real chip.
import json
import sys
import time

import torch
import torch_npu  # which adds torch.npu

size, seconds = int(sys.argv[1]), float(sys.argv[2])
result = {"devices": torch.npu.device_count(), "totalBytes": 0, "error": 0, "busy": 0}
if result["devices"]:
    torch.npu.set_device(0)
    result["totalBytes"] = torch.npu.mem_get_info()[1]
    try:
        block = torch.empty(size, dtype=torch.uint8, device="npu")
    except RuntimeError as error:
        if "out of memory" not in str(error).lower():
            raise
        result["error"] = 207001
    if seconds and not result["error"]:
        matrix = torch.zeros(4096, 4096, dtype=torch.float16, device="npu")

        def work():
            for _ in range(10):
                torch.mm(matrix, matrix)
            torch.npu.synchronize()

        work()  # the first round also loads the kernel
        start, rounds = time.monotonic(), 0
        while time.monotonic() - start < seconds:
            work()
            rounds += 1
        result["busy"] = rounds / (time.monotonic() - start)
print(json.dumps(result))
