package io.ascenddra.plugin.metering;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Serialization;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodTimesTest {
    private static final Map<String, String> STATES = Map.of(
            "running", "{running: {startedAt: '1970-01-01T00:00:10Z'}}",
            "waiting", "{waiting: {reason: ImagePullBackOff}}",
            "done", "{terminated: {exitCode: 0, finishedAt: '1970-01-01T00:00:20Z'}}",
            "failed", "{terminated: {exitCode: 1, finishedAt: '1970-01-01T00:00:30Z'}}");

    /** A deleted pod was deleted at 25 s, with 30 s of grace. */
    @ParameterizedTest
    @CsvSource({
        "Never, false, done, done failed, 30",
        "Never, false, done, done running,",
        "Never, false, done, done waiting,",
        "Never, false, failed, waiting, 30",
        "OnFailure, false, failed, waiting,",
        "OnFailure, false, done, done done, 20",
        "OnFailure, false, done, done failed,",
        "Always, false, done, done,",
        "Always, true, done, failed, 30",
        "Always, true, done, running,",
        "Always, true, done, waiting, 25",
    })
    void aPodHasEndedOnceNoContainerRunsOrCanStart(
            String policy, boolean deleted, String init, String main, Long second) {
        Pod pod = Serialization.create()
                .unmarshal(
                        """
                metadata: {creationTimestamp: '1970-01-01T00:00:01Z', %s}
                spec: {restartPolicy: %s, initContainers: [{name: c}]}
                status: {phase: Running, initContainerStatuses: %s, containerStatuses: %s}
                """.formatted(
                                        deleted
                                                ? "deletionTimestamp: '1970-01-01T00:00:55Z', deletionGracePeriodSeconds: 30"
                                                : "",
                                        policy,
                                        statuses(init),
                                        statuses(main)),
                        Pod.class);

        assertThat(new PodTimes(pod).endedAt().map(millis -> millis / 1000)).isEqualTo(Optional.ofNullable(second));
    }

    private static List<String> statuses(String states) {
        return Stream.of(states.split(" "))
                .map(state -> "{name: c, state: " + STATES.get(state) + "}")
                .toList();
    }
}
