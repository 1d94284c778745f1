package io.ascenddra.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.cli.FakeCluster;
import io.ascenddra.cli.cluster.ApiServer;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.Response;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The server ends each pod at once, with the log of hardware that behaves well unless a test changes a figure. */
class SmokeTest implements ApiServer {
    private static final String CARD = "{name: card-%d, capacity: {cores: {value: '100'}, memory: {value: 28Gi}}}";
    private static final String SHARE = "{name: share-%d, capacity: {cores: {value: '100'}, memory: {value: 28Gi}}}";
    private static final String VNPU = "{name: vnpu-%d-%s-0, capacity: {cores: {value: '25'}, memory: {value: 7Gi}}}";

    @TempDir
    Path folder;

    private final FakeCluster rest = new FakeCluster("node-1");
    private final Map<String, ObjectNode> steps = new LinkedHashMap<>();
    private final Map<String, JsonNode> objects = new HashMap<>();
    private final List<String> history = new ArrayList<>();
    private String lastMessage = "";

    @BeforeEach
    void goodHardware() {
        offer(
                CARD.formatted(0),
                CARD.formatted(1),
                SHARE.formatted(1),
                VNPU.formatted(0, "vir05-1c-8g"),
                VNPU.formatted(1, "vir05-1c-8g"));
        Map.of("card", 28_672, "limits", 7168, "tenant", 2048, "reader", 28_672).forEach((role, mib) -> {
            for (String step : List.of("fill", "within", "beyond", "alone", "neighbour", "beside")) {
                steps.put(
                        role + " " + step,
                        JsonMapper.shared()
                                .createObjectNode()
                                .put("devices", 1)
                                .put("totalBytes", (long) mib << 20)
                                .put("error", step.equals("beyond") ? 207001 : 0)
                                .put("freeBytes", 0)
                                .put("heldBytes", 0)
                                .put("usableBytes", (mib - (role.equals("tenant") ? 128L : 0)) << 20)
                                .put("markedBytes", 0)
                                .put("cores", 2)
                                .put("busy", role.equals("tenant") ? 26 : 100));
            }
        });
        change("card alone", "freeBytes", 28_000);
        change("card alone", "heldBytes", 64);
        change("card neighbour", "heldBytes", 64);
        change("card beside", "heldBytes", 64);
        change("card beside", "freeBytes", 27_836);
    }

    private void offer(String... devices) {
        rest.put("resourceslices", "s", "spec: {nodeName: node-1, devices: %s}".formatted(List.of(devices)));
    }

    /** Sizes are in MiB. */
    private void change(String step, String field, long value) {
        steps.get(step).put(field, field.endsWith("Bytes") ? value << 20 : value);
    }

    private FakeCluster.Result smoke() {
        return FakeCluster.npu(this, "doctor", "--smoke=node-1", "--image=x", "--report=" + folder.resolve("r.json"));
    }

    @Test
    void goodHardwarePassesEveryCheck() {
        FakeCluster.Result result = smoke();

        assertThat(result.out())
                .doesNotContainPattern("(?m)^(fail|skip) ")
                .containsPattern("ok +smoke partition .*vir05_1c_8g")
                .containsPattern("ok +usable memory +a share could write 1920Mi of its 2Gi")
                .containsPattern("ok +process reserve +a process took 100Mi")
                .containsPattern("ok +overlap +kernels run side by side")
                .containsPattern("ok +share flag")
                .containsPattern("ok +busy neighbour")
                .containsPattern("ok +smoke second card")
                .containsPattern("ok +stale memory");
        assertThat(result.exitCode()).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tenant within    | busy        | 97    | fail +smoke share +a fixed share of 25% did 97%
            tenant within    | busy        | 1     | fail +smoke share +a fixed share of 25% did 1%
            tenant beyond    | error       | 0     | fail +smoke share .* gave CANN code 0
            tenant within    | totalBytes  | 28672 | fail +smoke share +it sees 28Gi
            tenant within    | totalBytes  | 1024  | fail +smoke share +it sees 1Gi
            tenant within    | devices     | 0     | fail +smoke share +it saw 0 devices
            tenant fill      | usableBytes | 4096  | fail +usable memory +a share could write 4Gi
            card fill        | usableBytes | 27648 | fail +usable memory .*\\s+-> raise .*reservedMemory.* by 1Gi
            limits fill      | usableBytes | 6144  | fail +usable memory .*vir05_1c_8g.*\\s+-> lower .*memoryPercent
            card beside      | freeBytes   | 27636 | fail +process reserve .*\\s+-> set shares.processReserve to 300Mi
            card beside      | busy        | 50    | ok +overlap +kernels take turns
            card beside      | busy        | 20    | warn +overlap .* 20%
            card alone       | cores       | 0     | skip +overlap
            card neighbour   | error       | 507   | fail +overlap .* CANN error 507
            tenant neighbour | devices     | 0     | fail +share flag .* it saw 0 devices
            tenant beside    | busy        | 2     | fail +busy neighbour
            reader fill      | devices     | 0     | fail +smoke second card
            reader fill      | markedBytes | 512   | warn +stale memory .* 512Mi of a later card
            tenant fill      | markedBytes | 256   | warn +stale memory .* 256Mi of a later share
            card fill        | usableBytes | 0     | skip +stale memory
            """)
    void aFigureThatDiffersChangesItsFinding(String step, String field, long value, String finding) {
        assertThat(smoke().out()).doesNotContainPattern(finding);

        change(step, field, value);

        assertThat(smoke().out()).containsPattern(finding);
    }

    @Test
    void whileLendingIsOnItsSharesKeepBorrowersOffTheirChip() {
        rest.put("configmaps", "ascend-dra-settings", "data: {settings.yaml: 'spare: {enabled: true}'}");

        smoke();

        assertThat(objects.values())
                .flatMap(object -> object.findValuesAsString("lend"))
                .containsExactly("false");
    }

    @Test
    void tenantsFollowEachOtherOnAChipThatCanBeBothAndVnpusAvoidIt() {
        offer(
                CARD.formatted(0),
                CARD.formatted(1),
                SHARE.formatted(1),
                VNPU.formatted(0, "vir05-1c-8g"),
                VNPU.formatted(1, "vir10-3c-16g"));

        smoke();

        assertThat(history)
                .containsExactly(
                        "limits: index != 1, template == \"vir05_1c_8g\"",
                        "card: index == 1",
                        "ended",
                        "tenant neighbour: index == 1",
                        "ended",
                        "reader: index == 1",
                        "ended",
                        "limits: template == \"vir10_3c_16g\"",
                        "ended",
                        "ended");
    }

    @Test
    void aNodeWithOnlyCardsSkipsWhatNeedsAShare() {
        offer(CARD.formatted(0));

        assertThat(smoke().out())
                .containsPattern("skip +share flag")
                .containsPattern("skip +smoke share")
                .containsPattern("ok +stale memory");
    }

    @Test
    void theReportHasTheFiguresAndNoAddressSerialNumberOrCredential() throws IOException {
        steps.remove("limits within");
        lastMessage = "cannot reach https://me:s3cret@proxy.example.com";

        smoke();

        String report = Files.readString(folder.resolve("r.json"));
        assertThat(report)
                .contains("25.5.0", "910B4", "containerd://2.1.0", "30064771072", "cannot reach")
                .doesNotContain("s3cret", "192.0.2.", "uuid-", "node-1");
    }

    @Test
    void aReportThatCannotBeWrittenHidesNoFinding() {
        folder = folder.resolve("missing");

        FakeCluster.Result result = smoke();

        assertThat(result.err()).contains("cannot write the report");
        assertThat(result.out()).containsPattern("ok +smoke card");
    }

    @Override
    public String namespace() {
        return "ml";
    }

    @Override
    public Response send(String method, String path, String body) {
        if (method.equals("POST")) {
            remember(Cluster.parse(body, JsonNode.class));
        } else if (path.contains("/log?")) {
            history.add("ended");
            String role = objects.get(path.replaceFirst(".*/pods/(.*)/log.*", "Pod $1"))
                    .at("/spec/containers/0/command/4")
                    .asString();
            Stream<String> lines = steps.keySet().stream()
                    .filter(step -> step.startsWith(role))
                    .map(step -> step.substring(role.length() + 1) + " " + steps.get(step));
            return new Response(200, String.join("\n", lines.toList()) + "\n" + lastMessage);
        } else if (!path.contains("/npu-smoke-")) {
            return rest.send(method, path, body);
        }
        return new Response(200, "{\"metadata\": {}, \"spec\": {}, \"status\": {\"phase\": \"Succeeded\"}}");
    }

    private void remember(JsonNode object) {
        String name = object.at("/metadata/name").asString();
        objects.put(object.get("kind").asString() + " " + name, object);
        if (object.get("kind").asString().equals("Pod")) {
            List<String> roles = object.findValues("command").stream()
                    .map(command -> command.get(4).asString())
                    .toList();
            String selectors = String.join(
                    ", ", objects.get("ResourceClaimTemplate " + name).findValuesAsString("expression"));
            history.add(
                    String.join(" ", roles) + ": " + selectors.replace("device.attributes['npu.ascend-dra.io'].", ""));
        }
    }
}
