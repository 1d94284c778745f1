package io.ascenddra.cli.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.Serialization;
import io.ascenddra.cli.FakeCluster.Result;
import io.ascenddra.cli.cluster.Response;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResetChipTest {
    private static final String REQUEST = "token=t1 chip=1 chips=0,1";
    private static final String REQUESTED = "annotations: {npu.ascend-dra.io/reset: '%s'}".formatted(REQUEST);

    private final ScriptedCluster cluster = new ScriptedCluster();

    ResetChipTest() {
        report("t1", "");
    }

    private void report(String token, String recent) {
        cluster.objects.put("npunodes", "node-1", """
                status: {phase: Serving, chips: %s, vnpus: [{chip: 0, id: 100, template: vir01, foreign: true}],
                  prepared: [{claim: ml/batch, claimUid: a, device: spare-0}, {claim: ml/batch, claimUid: a, device: spare-1},
                    {claim: ml/elsewhere, claimUid: b, device: spare-2}, {claim: ml/serve, claimUid: c, device: share-1}],
                  resets: {token: %s, groups: [[0, 1]], recent: [%s]}}
                """.formatted(
                        Serialization.create().asJson(Fixtures.chips(3, "910B4")), token, recent));
    }

    private static String reset(String id, String phase) {
        return "{id: %s, chip: 1, chips: [0, 1], automatic: false, phase: %s, since: '2026-01-01T00:00:00Z', message: why}"
                .formatted(id, phase);
    }

    private List<String> annotationsWritten() {
        return cluster.writes.stream()
                .map(write -> write.body().at("/metadata/annotations/npu.ascend-dra.io~1reset"))
                .map(value -> value.isNull() ? "removed" : value.asString())
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            t2 | t1 | Succeeded | 0 | node/node-1 chips [0, 1] reset
            t2 | t1 | Refused   | 1 | no chip was reset: why
            t2 | t1 | Failed    | 1 | the reset failed: why
            t2 | t1 | Booting   | 1 | A reset that has begun continues
            t2 | t0 | Succeeded | 1 | restarted before it took the request
            t1 | t0 | Succeeded | 1 | no result after 1ms
            """)
    void itNamesWhatGoesDownReportsItsOwnOutcomeAndRemovesItsRequest(
            String token, String id, String phase, int exitCode, String text) {
        cluster.then(() -> {
            cluster.nodeMetadata(REQUESTED);
            report(token, reset(id, phase));
        });

        Result result = cluster.npu("reset node-1 --chip 1 --timeout 1ms");

        assertThat(result.out())
                .startsWith("a reset of chip 1 takes down chips [0, 1]")
                .contains("destroys vNPU 100");
        assertThat(result.out() + result.err()).contains(text);
        assertThat(result.exitCode()).isEqualTo(exitCode);
        assertThat(annotationsWritten()).containsExactly(REQUEST, "removed");
    }

    @Test
    void aDryRunOnlyNamesTheChipsAndTheirBorrowers() {
        assertThat(cluster.npu("reset node-1 --chip 1 --dry-run").out())
                .contains("takes down chips [0, 1]")
                .containsOnlyOnce("evicts the pods of claim ml/batch")
                .doesNotContain("ml/elsewhere", "ml/serve");
        assertThat(cluster.writes).isEmpty();
    }

    @Test
    void itDoesNotOverwriteARequestThatAnotherOperatorHasJustMade() {
        cluster.reactions.add(() -> {
            cluster.nodeMetadata(REQUESTED);
            return new Response(409, "");
        });

        assertThat(cluster.npu("reset node-1 --chip 0").err()).contains("another reset is under way");
        assertThat(cluster.writes)
                .map(write -> write.body().at("/metadata/resourceVersion").asString())
                .containsExactly("7");
    }

    @Test
    void itIsRefusedDuringAnotherResetAndWithoutAPlugin() {
        report("t1", reset("t0", "Booting"));
        assertThat(cluster.npu("reset node-1 --chip 0").err()).contains("another reset is under way");
        cluster.objects.cannotStart("node-1", "no driver");
        assertThat(cluster.npu("reset node-1 --chip 0").err()).contains("not serving (no driver)");
        assertThat(cluster.writes).isEmpty();
    }
}
