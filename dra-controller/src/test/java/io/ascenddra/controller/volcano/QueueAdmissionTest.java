package io.ascenddra.controller.volcano;

import static io.ascenddra.controller.volcano.QueuedPod.State.GATED;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.priority.PodGroup;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.controller.TestClaims;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueAdmissionTest {
    private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");
    private static final String CARDS = "huawei.com/Ascend910";

    private final Map<String, QueueLimits> queues = new HashMap<>();
    private final Map<String, PodGroup> groups = new HashMap<>();
    private final Map<String, NpuClaim> claims = new HashMap<>();
    private final List<QueuedPod> pods = new ArrayList<>();

    @Test
    void aGangIsAdmittedWholeOrNotAtAllAndASmallerOneMayPass() {
        queue("q", "capability: {huawei.com/Ascend910: '4', cpu: 1}");
        job("a", "q", 3, 3);
        job("b", "q", 2, 2);
        job("c", "q", 1, 1);

        assertThat(admitted(NOW)).containsExactly("a0", "a1", "a2", "c0");
        assertThat(decide(NOW).refused().values())
                .hasSize(2)
                .allMatch(
                        reason -> reason.startsWith(
                                "Queue q limits huawei.com/Ascend910 to 4, and has no room for the 2 that the gang's 2 pods need"));
    }

    @Test
    void aGangThatIsLargerThanItsQueueIsNotToldToWait() {
        queue("q", "capability: {huawei.com/Ascend910: 2}");
        job("a", "q", 3, 3);

        assertThat(decide(NOW).refused().values())
                .hasSize(3)
                .allMatch(
                        reason -> reason.endsWith("even when empty; use another Queue, or have its capability raised"));
    }

    @Test
    void anElasticJobGetsWhatFitsBeginningWithEachTasksMinimum() {
        queue("q", "capability: {huawei.com/Ascend910: 3}");
        job("a", "q", 2, 5);
        pods.add(pod("z", "a", "master", 0, GATED, 1));
        groups.put("ml/a", new PodGroup("q", 2, Map.of("master", 1, "worker", 1), true));

        assertThat(admitted(NOW)).containsExactly("a0", "z", "a1");
    }

    @Test
    void aParentLimitsItsChildrenTogetherButTheRootLimitsNothing() {
        queue("root", "capability: {huawei.com/Ascend910: 0}");
        queue("team", "parent: root, capability: {huawei.com/Ascend910: 3}");
        queue("one", "parent: team");
        queue("two", "parent: team");
        job("a", "one", 2, 2);
        job("b", "two", 2, 2);

        assertThat(admitted(NOW)).containsExactly("a0", "a1");
    }

    @Test
    void aGangThatWasAdmittedInPartIsCompletedFirst() {
        queue("q", "capability: {huawei.com/Ascend910: 3}");
        job("a", "q", 2, 2);
        job("b", "q", 2, 2);
        pods.set(2, pods.get(2).admitted());

        assertThat(admitted(NOW)).containsExactly("b1");
    }

    @Test
    void aGangWaitsForItsLastPodButCountsOneThatHasSucceeded() {
        queue("q", "capability: {huawei.com/Ascend910: 2}");
        job("a", "q", 3, 2);
        assertThat(admitted(NOW)).isEmpty();

        pods.add(pod("a2", "a", "worker", 0, QueuedPod.State.SUCCEEDED, 1));
        assertThat(admitted(NOW)).containsExactly("a0", "a1");
    }

    @Test
    void sparePodsWithoutNpusDoNotStandInForATasksMinimum() {
        queue("q", "capability: {huawei.com/Ascend910: 1}");
        job("a", "q", 3, 2);
        IntStream.range(0, 3).forEach(n -> pods.add(pod("ps" + n, "a", "ps", 0, QueuedPod.State.ADMITTED, 0)));
        groups.put("ml/a", new PodGroup("q", 3, Map.of("ps", 1, "worker", 2), true));

        assertThat(admitted(NOW)).isEmpty();
    }

    @Test
    void aLauncherWithoutNpusDoesNotPutItsGangFirst() {
        queue("q", "capability: {huawei.com/Ascend910: 1}");
        job("a", "q", 2, 1);
        pods.add(pod("launcher", "a", "launcher", 0, QueuedPod.State.ADMITTED, 0));
        single("urgent", 9, GATED, 1);

        assertThat(admitted(NOW)).containsExactly("urgent");
    }

    @ParameterizedTest
    @CsvSource({"9, 4, false, ''", "0, 4, true, ''", "0, 4, false, small", "9, 5, true, small"})
    void aLargeJobKeepsTheRoomFromLowerPodsAndOnceOverdueFromEqualsUnlessItCanNeverFit(
            int priority, long cards, boolean overdue, String admitted) {
        queue("q", "capability: {huawei.com/Ascend910: 4}");
        single("running", 0, QueuedPod.State.BOUND, 1);
        single("large", priority, GATED, cards);
        single("small", 0, GATED, 1);

        assertThat(String.join("", admitted(NOW.plusSeconds(overdue ? 1 : 0)))).isEqualTo(admitted);
    }

    @Test
    void aPodBehindAnotherGateTakesNoRoom() {
        queue("q", "capability: {huawei.com/Ascend910: 1}");
        single("held", 9, QueuedPod.State.GATED_BY_OTHERS, 1);
        single("ready", 0, GATED, 1);

        assertThat(admitted(NOW)).containsExactly("ready");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            deviceclass/card: 0         | exactly: {deviceClassName: card}                                                           | 0
            deviceclass/card: 5         | firstAvailable: [{name: a, deviceClassName: card, count: 2}, {name: b, deviceClassName: card}] | 2
            cores.deviceclass/share: 70 | firstAvailable: [{name: a, deviceClassName: share, capacity: {requests: {cores: 40}}}]     | 1
            deviceclass/card: 1         | exactly: {deviceClassName: card}                                                           | 3
            deviceclass/share: 0        | exactly: {deviceClassName: card}                                                           | 3
            """)
    void onlyWhatVolcanoWouldNotCountIsCounted(String capability, String request, int fitting) {
        queue("q", "capability: {" + capability + "}");
        groups.put("ml/a", new PodGroup("q", 1, Map.of(), true));
        for (String name : List.of("a0", "a1", "a2")) {
            claims.put(name, NpuClaim.of(TestClaims.claimOf(name, "requests: [{name: npu, " + request + "}]")));
            pods.add(new QueuedPod(
                    new PodRef("ml", name, name), NOW, 0, "ml/a", "", GATED, false, Map.of(), List.of(name)));
        }

        assertThat(admitted(NOW)).hasSize(fitting);
    }

    @ParameterizedTest
    @CsvSource({"2, 1, true", "2, 2, false", "3, 2, true", "1, 1, false"})
    void anAdmittedPodHasRoomOnlyWithItsGangBesideTheBoundPods(int capability, int minMember, boolean hasRoom) {
        queue("q", "capability: {huawei.com/Ascend910: %d}".formatted(capability));
        single("bound", 0, QueuedPod.State.BOUND, 1);
        single("other", 0, QueuedPod.State.ADMITTED, 1);
        job("a", "q", minMember, 3);
        pods.replaceAll(pod -> pod.isGated() ? pod.admitted() : pod);

        assertThat(new QueueAdmission(queues, groups, new QueueUsage((namespace, name) -> Optional.empty()))
                        .hasRoomFor(pods.get(2), pods))
                .isEqualTo(hasRoom);
    }

    private void queue(String name, String spec) {
        QueueLimits.of(
                        TestClaims.YAML.unmarshal(
                                "metadata: {name: %s}\nspec: {%s}".formatted(name, spec),
                                GenericKubernetesResource.class),
                        CARDS::equals)
                .ifPresent(queue -> queues.put(name, queue));
    }

    private void job(String name, String queue, int minMember, int replicas) {
        groups.put("ml/" + name, new PodGroup(queue, minMember, Map.of(), true));
        IntStream.range(0, replicas).forEach(n -> pods.add(pod(name + n, name, "worker", 0, GATED, 1)));
    }

    private void single(String name, int priority, QueuedPod.State state, long cards) {
        groups.put("ml/" + name, new PodGroup("q", 1, Map.of(), true));
        pods.add(pod(name, name, "", priority, state, cards));
    }

    private static QueuedPod pod(
            String name, String group, String task, int priority, QueuedPod.State state, long cards) {
        return new QueuedPod(
                new PodRef("ml", name, name),
                NOW,
                priority,
                "ml/" + group,
                task,
                state,
                true,
                cards == 0 ? Map.of() : Map.of(CARDS, cards),
                List.of());
    }

    private List<String> admitted(Instant overdue) {
        return decide(overdue).admitted().stream().map(PodRef::name).toList();
    }

    private QueueAdmission.Decision decide(Instant overdue) {
        return new QueueAdmission(
                        queues, groups, new QueueUsage((namespace, name) -> Optional.ofNullable(claims.get(name))))
                .decide(pods, overdue);
    }
}
