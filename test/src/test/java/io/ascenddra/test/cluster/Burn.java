package io.ascenddra.test.cluster;

import tools.jackson.databind.json.JsonMapper;

/** What {@code npu-burn} prints. */
public record Burn(int devices, long totalBytes, int error, double busy) {
    public static final int OUT_OF_MEMORY = 207001;

    public static Burn parse(String output) {
        String line = output.lines()
                .filter(found -> found.startsWith("{"))
                .findFirst()
                .orElseThrow(() -> new AssertionError("npu-burn printed no result: " + output));
        return new JsonMapper().readValue(line, Burn.class);
    }
}
