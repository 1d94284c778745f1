package io.ascenddra.cli.ranktable;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.device.DeviceName;
import io.ascenddra.cli.FakeCluster;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The user may read only its namespace. The expected tables have the shape of those in HCCL's user guide. */
class RankTableTest {
    private static final String RUNNING = "phase: Running";

    private final FakeCluster cluster = new FakeCluster()
            .forbid("npunodes")
            .forbid("nodes")
            .forbid("resourceslices")
            .forbid("configmaps")
            .forbid("deviceclasses");

    private void job(int pods) {
        cluster.put(
                "jobs",
                "train",
                "spec: {parallelism: %d, completions: %<d, selector: {matchLabels: {job: train}}}".formatted(pods));
    }

    /** A device is its name, its model, and any further fields of its data. */
    private void pod(String name, String node, String status, String... devices) {
        List<String[]> parts =
                Stream.of(devices).map(device -> (device + " ").split(" ", 3)).toList();
        cluster.put(
                "pods", name, "{name: %s, labels: {job: train}}".formatted(name), """
                spec: {nodeName: %s, resourceClaims: [{name: npu, resourceClaimTemplateName: t}]},
                status: {%s, hostIP: 192.0.2.1, resourceClaimStatuses: [{name: npu, resourceClaimName: %s-npu}]}""".formatted(node, status, name));
        cluster.put(
                "resourceclaims",
                name + "-npu",
                "status: {allocation: {devices: {results: %s}}, devices: %s}"
                        .formatted(
                                parts.stream()
                                        .map(part -> "{driver: npu.ascend-dra.io, device: %s}".formatted(part[0]))
                                        .toList(),
                                parts.stream()
                                        .filter(part -> !part[1].equals("undescribed"))
                                        .map(part ->
                                                "{driver: npu.ascend-dra.io, device: %s, data: {index: %s, model: '%s', %s}}"
                                                        .formatted(
                                                                part[0], part[0].split("-", -1)[1], part[1], part[2]))
                                        .toList()));
    }

    private FakeCluster.Result run(String arguments) {
        return cluster.npu(("ranktable " + arguments).split(" "));
    }

    private JsonNode table(String arguments) {
        FakeCluster.Result result = run(arguments);
        assertThat(result.err()).isEmpty();
        return json(result.out());
    }

    private static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }

    private static String die(int chip, int superPod, int sdid, String more) {
        return "card-%d A3 superPodId: %d, serverIndex: 0, sdid: %d, %s".formatted(chip, superPod, sdid, more);
    }

    @Test
    void version10NumbersTheChipsByPodAndThenByPhysicalId() {
        job(2);
        pod("train-0-zz", "b", RUNNING, "card-7 910B4 address: 192.0.2.17", "card-6 910B4 address: 192.0.2.16");
        pod("train-1-aa", "a", RUNNING, "card-0 910B4 address: 192.0.2.20");
        pod("train-1-old", "a", "phase: Failed", "card-0 910B4");

        assertThat(table("train")).isEqualTo(json("""
                {"status": "completed", "version": "1.0", "server_count": "2", "server_list": [
                  {"server_id": "b", "device": [{"device_id": "6", "device_ip": "192.0.2.16", "rank_id": "0"},
                                                {"device_id": "7", "device_ip": "192.0.2.17", "rank_id": "1"}]},
                  {"server_id": "a", "device": [{"device_id": "0", "device_ip": "192.0.2.20", "rank_id": "2"}]}]}"""));
    }

    @Test
    void version12ListsEachSuperPodsServers() {
        job(3);
        pod("w-0", "a", RUNNING, die(0, 7, 0, "address: 192.0.2.10"));
        pod("w-1", "b", RUNNING, die(1, 7, 4259841, "address: 192.0.2.11"));
        pod("w-2", "c", RUNNING, die(0, 8, 0, "address: 192.0.2.12"));

        assertThat(table("job/train")).isEqualTo(json("""
                {"status": "completed", "version": "1.2", "server_count": "3", "server_list": [
                  {"server_id": "a", "device": [{"device_id": "0", "super_device_id": "0", "device_ip": "192.0.2.10", "rank_id": "0"}]},
                  {"server_id": "b", "device": [{"device_id": "1", "super_device_id": "4259841", "device_ip": "192.0.2.11", "rank_id": "1"}]},
                  {"server_id": "c", "device": [{"device_id": "0", "super_device_id": "0", "device_ip": "192.0.2.12", "rank_id": "2"}]}],
                 "super_pod_list": [{"super_pod_id": "7", "server_list": [{"server_id": "a"}, {"server_id": "b"}]},
                                    {"super_pod_id": "8", "server_list": [{"server_id": "c"}]}]}"""));
        assertThat(table("train --table-version=1.0").toString())
                .contains("\"1.0\"")
                .doesNotContain("super");
    }

    @Test
    void onlyOneSuperPodNeedsNoAddresses() {
        job(2);
        pod("w-0", "a", RUNNING, die(0, 7, 0, ""));
        pod("w-1", "b", RUNNING, die(0, 7, 4194304, ""));
        assertThat(table("train").toString()).contains("4194304").doesNotContain("_ip");
        assertThat(run("train --table-version=1.0").err()).contains("has no IP address");

        pod("w-1", "b", RUNNING, die(0, 8, 0, ""));
        assertThat(run("train").err()).contains("has no IP address");

        pod("w-1", "b", RUNNING, die(0, 7, 0, ""));
        assertThat(run("train").err()).contains("have one super-pod id and one SDID");
    }

    @Test
    void podTenFollowsPodNine() {
        job(11);
        IntStream.range(0, 11).forEach(i -> pod("w-" + i, "a", RUNNING, "card-" + i + " 910B4"));

        assertThat(table("train").findValuesAsString("device_id")).containsExactly("0 1 2 3 4 5 6 7 8 9 10".split(" "));
    }

    @Test
    void theRanksOfServersNeverInterleave() {
        job(3);
        pod("w-0", "a", RUNNING, "card-0 910B4 address: 192.0.2.10");
        pod("w-1", "b", RUNNING, "card-1 910B4 address: 192.0.2.11");
        pod("w-2", "a", RUNNING, "card-2 910B4 address: 192.0.2.12");

        FakeCluster.Result result = run("train");

        assertThat(json(result.out()).findValuesAsString("device_id")).containsExactly("0", "2", "1");
        assertThat(json(result.out()).findValuesAsString("rank_id")).containsExactly("0", "1", "2");
        assertThat(result.err()).contains("warning: the ranks do not follow the order of the pods");
    }

    @Test
    void theServersOfSuperPodsNeverInterleave() {
        job(3);
        pod("w-0", "a", RUNNING, die(0, 7, 0, "address: 192.0.2.10"));
        pod("w-1", "b", RUNNING, die(1, 8, 1, "address: 192.0.2.11"));
        pod("w-2", "c", RUNNING, die(2, 7, 2, "address: 192.0.2.12"));

        FakeCluster.Result result = run("train");

        assertThat(json(result.out()).findValuesAsString("device_id")).containsExactly("0", "2", "1");
        assertThat(result.err()).contains("warning: the ranks do not follow the order of the pods");
        assertThat(table("train --table-version=1.0").findValuesAsString("device_id"))
                .containsExactly("0", "1", "2");
    }

    @Test
    void aPodThatWaitsInAnInitContainerHasRanksAndALongNodeNameBecomesItsAddress() {
        pod("w", "n".repeat(65), "phase: Pending, initContainerStatuses: [{state: {running: {}}}]", "share-3 910B4");

        assertThat(table("pod/w --device-port=16700").at("/server_list/0")).isEqualTo(json("""
                {"server_id": "192.0.2.1", "device": [{"device_id": "3", "device_port": "16700", "rank_id": "0"}]}"""));
    }

    @Test
    void aLauncherIsLeftOutAndAnEndedWorkerOnlyIfTheRanksAreCounted() {
        cluster.put("pods", "launcher", "spec: {containers: [{name: mpirun}]}, status: {phase: Pending}");
        pod("w-0", "a", RUNNING, "card-0 910B4");
        pod("w-1", "a", "phase: Failed", "card-1 910B4");

        assertThat(run("mpijob/train").err()).contains("pod w-1 is not running any more");
        assertThat(run("-l job=train --ranks=2").err()).contains("the pods have 1 chips");
        assertThat(table("-l job=train --ranks=1").findValuesAsString("device_id"))
                .containsExactly("0");
    }

    @ParameterizedTest
    @CsvSource({"vcjob, volcano.sh", "pytorchjob, training.kubeflow.org"})
    void aCustomKindIsFoundByItsPodsLabel(String kind, String domain) {
        pod("another-job", "a", RUNNING, "card-0 910B4");
        cluster.page(
                "/api/v1/namespaces/ml/pods?limit=500&labelSelector=" + domain + "%2Fjob-name%3Dtrain",
                "{\"items\": []}");

        assertThat(run(kind + "/train").err()).contains("no running pod of it has an NPU");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            train                      | b | Pending   | card-1 910B4                     | pod w-1 is not running; wait
            train                      | b | Succeeded | card-1 910B4                     | should have 2 pods at once and has 1
            train                      | b | Running   | card-1 910B4                     | chip 1 of b (pod w-1) has no IP address
            train                      | b | Running   | card-1 910B4 address: 192.0.2.10 | have the same IP address
            train                      | a | Running   | card-0 910B4                     | are one chip
            train                      | a | Running   | share-1 910B4                    | give --device-port
            train --device-port=16700  | a | Running   | share-1 910A                     | port cannot be changed
            train                      | a | Running   | card-1 950                       | version 2.0
            train                      | a | Running   | VNPU 910B4                       | has a vNPU
            train                      | a | Running   | card-1 undescribed               | does not describe card-1
            train --table-version=1.2  | a | Running   | card-1 910B4                     | is in no super-pod
            train --table-version=2.0  | a | Running   | card-1 910B4                     | give 1.0 or 1.2
            train --device-port=80     | a | Running   | card-1 910B4                     | --device-port
            train -l a=b               | a | Running   | card-1 910B4                     | give either
            other                      | a | Running   | card-1 910B4                     | there is no Job 'other'
            cronjob/train              | a | Running   | card-1 910B4                     | give --selector
            vcjob/a,b                  | a | Running   | card-1 910B4                     | is not the name
            """)
    void aTableThatCannotBeRightIsRefused(String arguments, String node, String phase, String device, String cause) {
        job(2);
        pod("w-0", "a", RUNNING, "card-0 910B4 address: 192.0.2.10");
        pod(
                "w-1",
                node,
                "phase: " + phase,
                device.replace("VNPU", new DeviceName.Partition(1, "vir05_1c_8g", 0).toString()));

        FakeCluster.Result result = run(arguments);

        assertThat(result.err()).startsWith("error: ").contains(cause);
        assertThat(result.out()).isEmpty();
        assertThat(result.exitCode()).isEqualTo(1);
    }
}
