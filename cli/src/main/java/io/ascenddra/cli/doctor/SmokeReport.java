package io.ascenddra.cli.doctor;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.cli.output.Credentials;
import io.ascenddra.cli.output.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The file for a bug report. It copies only listed fields, so no address or serial number gets in with a new field. */
record SmokeReport(ObjectNode content) {
    private static final List<String> NODE_FIELDS =
            List.of("architecture", "kernelVersion", "osImage", "containerRuntimeVersion", "kubeletVersion");
    private static final List<String> CHIP_FIELDS = List.of(
            "index", "model", "aiCores", "memory", "linkGroup", "fault", "cannotSplit", "cannotShare", "templatesFrom");

    static SmokeReport of(
            Facts facts,
            String node,
            NodeReport report,
            Bytes processReserve,
            Map<SmokeCase, ProbeLog> logs,
            List<Finding> findings) {
        JsonMapper json = JsonMapper.shared();
        ObjectNode content = json.createObjectNode()
                .put("kubectlNpu", SmokeReport.class.getPackage().getImplementationVersion())
                .put("kubernetes", facts.version())
                .put("ascendDriver", report.driverVersion())
                .put("processReserve", processReserve.toString());
        facts.nodes().stream()
                .filter(found -> found.getMetadata().getName().equals(node))
                .flatMap(found -> Stream.ofNullable(found.getStatus().getNodeInfo()))
                .forEach(info ->
                        content.set("node", json.<ObjectNode>valueToTree(info).retain(NODE_FIELDS)));
        report.chips()
                .forEach(chip -> content.withArrayProperty("chips")
                        .add(json.<ObjectNode>valueToTree(chip).retain(CHIP_FIELDS)));
        content.set("findings", json.valueToTree(findings));
        logs.forEach((pod, log) -> content.withArrayProperty("probes")
                .addObject()
                .put("role", pod.role().toString())
                .put("device", pod.device().toString())
                .set("steps", json.valueToTree(log.runs())));
        return new SmokeReport(content);
    }

    void write(Path file) throws IOException {
        Files.writeString(file, Credentials.redact(Output.json(content)) + "\n");
    }
}
