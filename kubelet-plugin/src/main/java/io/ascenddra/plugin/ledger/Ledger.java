package io.ascenddra.plugin.ledger;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Comparator.comparing;

import io.ascenddra.api.RefusedException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The last word on what is prepared on this node: one file a claim, on disk before a change returns. One thread
 * writes at a time; any may read.
 */
public final class Ledger implements AutoCloseable {
    private final Path folder;
    private final FileChannel lock;
    private final Map<String, Entry> entries = new ConcurrentHashMap<>();

    private Ledger(Path folder, FileChannel lock) {
        this.folder = folder;
        this.lock = lock;
    }

    /** Waits for the plugin before this one to end: after a forced delete, two can overlap. */
    public static Ledger lock(Path stateDir) throws IOException {
        Path folder = Files.createDirectories(stateDir.resolve("ledger"));
        FileChannel lock = FileChannel.open(stateDir.resolve("ledger.lock"), CREATE, WRITE);
        lock.lock();
        return new Ledger(folder, lock);
    }

    /** Refuses a file that it cannot read, and leaves it as it is. */
    public void load() throws IOException {
        entries.clear();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".json")).toList()) {
                try {
                    Entry entry = LedgerFormat.read(Files.readAllBytes(file));
                    entries.put(entry.uid(), entry);
                } catch (RefusedException e) {
                    throw e.in("ledger file " + file);
                }
            }
        }
    }

    public Optional<Entry> find(String uid) {
        return Optional.ofNullable(entries.get(uid));
    }

    public List<Entry> entries() {
        return entries.values().stream()
                .sorted(comparing(Entry::claim).thenComparing(Entry::uid))
                .toList();
    }

    public void put(Entry entry) throws IOException {
        if (entry.equals(entries.get(entry.uid()))) {
            return;
        }
        Path draft = folder.resolve("draft");
        Files.write(draft, LedgerFormat.write(entry), CREATE, TRUNCATE_EXISTING, WRITE, StandardOpenOption.DSYNC);
        Files.move(draft, file(entry), StandardCopyOption.ATOMIC_MOVE);
        entries.put(entry.uid(), entry);
        syncFolder();
    }

    public void remove(Entry entry) throws IOException {
        Files.deleteIfExists(file(entry));
        syncFolder();
        entries.remove(entry.uid());
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private Path file(Entry entry) {
        return folder.resolve(entry.uid() + ".json");
    }

    private void syncFolder() throws IOException {
        try (FileChannel channel = FileChannel.open(folder)) {
            channel.force(true);
        }
    }
}
