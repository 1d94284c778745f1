package io.ascenddra.daemon;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.Encoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Sets Logback up in code, because its XML parser would slow the plugin's start. Logback finds this as a service. */
public final class Logging extends ContextAwareBase implements Configurator {
    enum Threshold {
        DEBUG,
        INFO,
        WARN,
        ERROR
    }

    enum Format {
        TEXT,
        JSON
    }

    @Override
    public ExecutionStatus configure(LoggerContext loggers) {
        apply(loggers, Level.INFO, text());
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    static void set(Threshold threshold, Format format) {
        apply(
                (LoggerContext) LoggerFactory.getILoggerFactory(),
                Level.valueOf(threshold.name()),
                format == Format.JSON ? json() : text());
        // gRPC and the JDK's HTTP server use java.util.logging.
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
    }

    private static void apply(LoggerContext loggers, Level level, Encoder<ILoggingEvent> encoder) {
        encoder.setContext(loggers);
        encoder.start();
        ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
        console.setContext(loggers);
        console.setTarget("System.err");
        console.setEncoder(encoder);
        console.start();

        Logger root = loggers.getLogger(Logger.ROOT_LOGGER_NAME);
        root.detachAndStopAllAppenders();
        root.addAppender(console);
        loggers.getLogger("io.ascenddra").setLevel(level);
        // The libraries' debug output can hold whole requests, with their tokens.
        root.setLevel(atLeast(Level.INFO, level));
        loggers.getLogger("io.fabric8").setLevel(atLeast(Level.WARN, level));
        loggers.getLogger("io.fabric8.kubernetes.client.dsl.internal.VersionUsageUtils")
                .setLevel(Level.ERROR);
    }

    private static Level atLeast(Level lowest, Level level) {
        return level.isGreaterOrEqual(lowest) ? level : lowest;
    }

    private static Encoder<ILoggingEvent> text() {
        PatternLayoutEncoder text = new PatternLayoutEncoder();
        text.setPattern("%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %level %logger{0} - %message%n");
        return text;
    }

    private static Encoder<ILoggingEvent> json() {
        JsonEncoder json = new JsonEncoder();
        json.setWithFormattedMessage(true);
        json.setWithMessage(false);
        json.setWithArguments(false);
        json.setWithContext(false);
        json.setWithMDC(false);
        json.setWithNanoseconds(false);
        json.setWithSequenceNumber(false);
        return json;
    }
}
