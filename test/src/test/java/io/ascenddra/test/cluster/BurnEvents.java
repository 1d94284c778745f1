package io.ascenddra.test.cluster;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The lines that {@code npu-burn} prints as it runs. Each has its {@code time} in Unix seconds. */
public final class BurnEvents {
    private BurnEvents() {}

    public static List<JsonNode> in(String log, String event) {
        return log.lines()
                .filter(line -> line.startsWith("{\"event\":\"" + event + "\"") && line.endsWith("}"))
                .map(JsonMapper.shared()::readTree)
                .toList();
    }
}
