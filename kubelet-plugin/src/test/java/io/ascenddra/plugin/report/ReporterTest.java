package io.ascenddra.plugin.report;

import static org.mockito.ArgumentMatchers.argThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoInteractions;

import io.ascenddra.api.node.NodeReport;
import io.ascenddra.daemon.ControlLoop;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReporterTest {
    @Test
    void aStatusThatCannotBeBuiltMakesTheNodeUnavailable() {
        NpuNodeWriter writer = mock(NpuNodeWriter.class);
        try (ControlLoop loop = new ControlLoop("report")) {
            Reporter reporter = new Reporter(writer, "pod", loop, () -> true);
            reporter.setSource(() -> {
                throw new IllegalStateException("a bug");
            });

            reporter.start(Optional::empty);

            verify(writer, timeout(60_000).atLeastOnce())
                    .write(argThat(report -> report.phase() == NodeReport.Phase.UNAVAILABLE));
        }
    }

    @Test
    void aStopReasonDoesNotHideWhyTheNodeIsUnavailable() {
        NpuNodeWriter writer = mock(NpuNodeWriter.class);
        NodeReport unavailable = NodeReport.unavailable("no driver", "pod");
        try (ControlLoop loop = new ControlLoop("report")) {
            Reporter reporter = new Reporter(writer, "pod", loop, () -> true);
            reporter.setSource(() -> unavailable);

            reporter.stop(false);

            verify(writer).write(unavailable);
        }
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, true"})
    void aPluginReportsNothingOverItsPredecessorOrForItsSuccessor(boolean mayWrite, boolean hasSuccessor) {
        NpuNodeWriter writer = mock(NpuNodeWriter.class);

        new Reporter(writer, "pod", new ControlLoop("report"), () -> mayWrite).stop(hasSuccessor);

        verifyNoInteractions(writer);
    }
}
