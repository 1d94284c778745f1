package io.ascenddra.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.daemon.Logging.Format;
import io.ascenddra.daemon.Logging.Threshold;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class LoggingTest {
    private static final Logger LOG = LoggerFactory.getLogger(LoggingTest.class);

    @Test
    void jsonHasOneObjectALineWhateverTheMessageAndItsSource() {
        String awkward = "a \"pod\"\n\\ \u001b 昇腾";

        List<JsonNode> lines = linesOf(Threshold.INFO, Format.JSON, () -> {
                    LOG.warn("about {}", awkward, new IllegalStateException("the\ncause"));
                    java.util.logging.Logger.getLogger("io.grpc").warning("from a library");
                })
                .stream()
                .map(JsonMapper.shared()::readTree)
                .toList();

        assertThat(lines)
                .map(line -> line.path("formattedMessage").asString())
                .containsExactly("about " + awkward, "from a library");
        assertThat(lines.get(0).path("level").asString()).isEqualTo("WARN");
        assertThat(lines.get(0).at("/throwable/message").asString()).isEqualTo("the\ncause");
    }

    @Test
    void theLevelHidesWhatIsBelowItAndDebugShowsNoLibrarysRequests() {
        Runnable logs = () -> {
            LOG.debug("detail");
            LOG.warn("trouble");
            LoggerFactory.getLogger("okhttp3").debug("a request");
        };

        assertThat(linesOf(Threshold.WARN, Format.TEXT, logs))
                .singleElement()
                .asString()
                .matches("\\d{4}-\\S+ WARN LoggingTest - trouble");
        assertThat(linesOf(Threshold.DEBUG, Format.TEXT, logs))
                .hasSize(2)
                .first()
                .asString()
                .endsWith("detail");
    }

    /** Without what the threads of other tests log. */
    private static List<String> linesOf(Threshold threshold, Format format, Runnable logs) {
        PrintStream original = System.err;
        ByteArrayOutputStream captured = new ByteArrayOutputStream();
        System.setErr(new PrintStream(captured, true, UTF_8));
        try {
            Logging.set(threshold, format);
            logs.run();
        } finally {
            System.setErr(original);
            Logging.set(Threshold.INFO, Format.TEXT);
        }
        return captured.toString(UTF_8)
                .lines()
                .filter(line -> line.matches(".*(LoggingTest|io.grpc|okhttp3).*"))
                .toList();
    }
}
