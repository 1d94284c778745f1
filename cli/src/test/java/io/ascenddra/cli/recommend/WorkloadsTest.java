package io.ascenddra.cli.recommend;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadsTest {
    private static final String LONG = "a".repeat(52);

    /** LONG stands for 52 letters. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            serve-7d9f8b6c5d-x2k4p    | ''                                         | deployment/serve
            serve-7d9f8b6c5d-x2k4p    | job/serve-7d9f8b6c5d                       | job/serve-7d9f8b6c5d
            db-12                     | statefulset/db                             | statefulset/db
            db-12                     | ''                                         | pod/db-12
            notebook                  | ''                                         | pod/notebook
            train-x2k4p               | job/train                                  | job/train
            train-3-x2k4p             | job/train                                  | job/train
            train-3-x2k4p             | job/train job/train-3                      | job/train-3
            train-x2k4p               | ''                                         | pods/train-*
            agent-x2k4p               | daemonset/agent                            | daemonset/agent
            nightly-29538780-x2k4p    | cronjob/nightly job/nightly-29538780       | cronjob/nightly
            nightly-29538780-1-x2k4p  | ''                                         | cronjob/nightly
            export-20260301-x2k4p     | ''                                         | pods/export-20260301-*
            LONG-7d9f8x2k4p           | deployment/LONG                            | deployment/LONG
            LONG-29538x2k4p           | cronjob/LONG job/LONG-29538780             | cronjob/LONG
            LONGbeyondx2k4p           | deployment/LONGbeyond-it deployment/LONG   | deployment/LONGbeyond-it
            LONG-7d9f8x2k4p           | ''                                         | pods/LONG-7d9f8*
            """)
    void aPodsNameLeadsToItsWorkload(String pod, String known, String expected) {
        Workloads workloads = new Workloads(
                Stream.of(known.replace("LONG", LONG).split(" ", -1))
                        .filter(name -> !name.isEmpty())
                        .map(name -> name.split("/", 2))
                        .map(parts -> new Workload("ml", parts[0], parts[1]))
                        .collect(toSet()),
                Instant.parse("2026-03-03T00:00:00Z"));
        String stem = pod.replace("LONG", LONG).replaceFirst("^" + Workloads.GENERATED + "$", "$1");

        assertThat(workloads.of("ml", stem)).hasToString(expected.replace("LONG", LONG));
    }
}
