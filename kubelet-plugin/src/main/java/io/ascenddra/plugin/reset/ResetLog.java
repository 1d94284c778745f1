package io.ascenddra.plugin.reset;

import static com.google.common.base.Preconditions.checkArgument;

import io.ascenddra.api.node.Reset;
import io.ascenddra.api.node.Resets;
import io.ascenddra.plugin.host.AtomicFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** The reset that is under way and the recent ones, in one file. Only one thread may write; any thread may read. */
public final class ResetLog {
    public static final String FILE = "resets.json";

    /** Automatic resets are kept this long, so that their limit outlasts a restart. */
    static final Duration ATTEMPT_WINDOW = Duration.ofDays(1);

    private static final Logger LOG = LoggerFactory.getLogger(ResetLog.class);
    private static final int VERSION = 1;
    private static final int REPORTED = 5;

    private final Path stateDir;

    /** One value, because a requester that sees a new token without its reset concludes that its request was lost. */
    private volatile State state;

    private record State(String token, List<Reset> resets) {}

    record Stored(int version, List<Reset> resets) {
        Stored {
            checkArgument(version == VERSION, "format %s is not known to this release", version);
            for (Reset reset : resets) {
                Stream.of(reset.id(), reset.phase(), List.copyOf(reset.chips()), reset.sinceInstant())
                        .forEach(Objects::requireNonNull);
            }
        }
    }

    private ResetLog(Path stateDir, List<Reset> resets) {
        this.stateDir = stateDir;
        state = new State(UUID.randomUUID().toString(), resets);
    }

    /** The caller must hold the ledger's lock. A file that cannot be parsed is set aside. */
    public static ResetLog open(Path stateDir) throws IOException {
        Optional<List<Reset>> resets = read(stateDir);
        if (resets.isEmpty()) {
            Path kept = stateDir.resolve(FILE + ".damaged");
            Files.move(stateDir.resolve(FILE), kept, StandardCopyOption.REPLACE_EXISTING);
            LOG.warn("starting without the record of earlier resets; it is kept as {}", kept);
        }
        return new ResetLog(stateDir, resets.orElse(List.of()));
    }

    /** For a plugin that does not serve yet. It changes nothing, and needs no lock. */
    public static boolean mayBeBooting(Path stateDir, Instant now) {
        try {
            return read(stateDir).orElse(List.of()).stream()
                    .anyMatch(reset -> !reset.phase().isFinal()
                            && now.isBefore(reset.sinceInstant().plus(Resetter.LONGEST_BOOT)));
        } catch (IOException e) {
            return false;
        }
    }

    private static Optional<List<Reset>> read(Path stateDir) throws IOException {
        Path file = stateDir.resolve(FILE);
        try {
            return Files.notExists(file)
                    ? Optional.of(List.of())
                    : Optional.ofNullable(JsonMapper.shared().readValue(Files.readAllBytes(file), Stored.class))
                            .map(Stored::resets);
        } catch (JacksonException e) {
            LOG.warn("cannot parse {}: {}", file, e.getMessage());
            return Optional.empty();
        }
    }

    public boolean isResetting(int chip) {
        return underWay().filter(reset -> reset.chips().contains(chip)).isPresent();
    }

    Optional<Reset> underWay() {
        return resets().stream().filter(reset -> !reset.phase().isFinal()).findFirst();
    }

    List<Reset> resets() {
        return state.resets();
    }

    String token() {
        return state.token();
    }

    Resets status(List<List<Integer>> groups) {
        State now = state;
        return new Resets(now.token(), groups, last(now.resets()));
    }

    /** Adds or updates a reset. It is on disk before any reader sees it. */
    void record(Reset reset) throws IOException {
        State next = with(reset);
        AtomicFiles.writeSynced(
                stateDir.resolve(FILE),
                stateDir.resolve("resets.draft"),
                JsonMapper.shared().writeValueAsBytes(new Stored(VERSION, next.resets())));
        AtomicFiles.syncFolder(stateDir);
        state = next;
    }

    /** For a request that was refused before anything changed, which must be answered even if the disk is full. */
    void recordInMemory(Reset refused) {
        state = with(refused);
    }

    private State with(Reset reset) {
        List<Reset> all = new ArrayList<>(resets());
        all.removeIf(other -> other.id().equals(reset.id()));
        all.add(reset);
        List<Reset> reported = last(all);
        Instant windowStart = reset.sinceInstant().minus(ATTEMPT_WINDOW);
        return new State(
                reset.id().equals(token()) ? UUID.randomUUID().toString() : token(),
                all.stream()
                        .filter(other -> reported.contains(other)
                                || (other.automatic() && other.sinceInstant().isAfter(windowStart)))
                        .toList());
    }

    private static List<Reset> last(List<Reset> resets) {
        return List.copyOf(resets.subList(Math.max(0, resets.size() - REPORTED), resets.size()));
    }
}
