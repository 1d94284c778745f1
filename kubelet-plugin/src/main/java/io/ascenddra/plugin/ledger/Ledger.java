package io.ascenddra.plugin.ledger;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Comparator.comparing;

import io.ascenddra.api.RefusedException;
import io.ascenddra.plugin.host.AtomicFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The authoritative record of the claims that are prepared on this node, with one file for each claim. A change is on
 * disk before its method returns. Only one thread may write at a time; any thread may read.
 */
public final class Ledger implements AutoCloseable {
    private static final String EXTENSION = ".json";
    private static final String DRAFT = "draft";

    private final Path folder;
    private final FileChannel lock;
    private final Map<String, Entry> entries = new ConcurrentHashMap<>();
    private volatile Consumer<Entry> releaseListener = entry -> {};

    private Ledger(Path folder, FileChannel lock) {
        this.folder = folder;
        this.lock = lock;
    }

    /** Blocks until the previous plugin process has exited. Two can overlap after a pod is force-deleted. */
    public static Ledger lock(Path stateDir) throws IOException {
        Path folder = Files.createDirectories(stateDir.resolve("ledger"));
        FileChannel lock = FileChannel.open(stateDir.resolve("ledger.lock"), CREATE, WRITE);
        lock.lock();
        return new Ledger(folder, lock);
    }

    /** Returns the UIDs whose files are damaged. Refuses a ledger that a newer release has written to. */
    public Set<String> load() throws IOException {
        entries.clear();
        Set<String> damaged = new TreeSet<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(EXTENSION)).toList()) {
                String name = file.getFileName().toString();
                String uid = name.substring(0, name.length() - EXTENSION.length());
                read(file)
                        .filter(entry -> entry.uid().equals(uid))
                        .ifPresentOrElse(entry -> entries.put(uid, entry), () -> damaged.add(uid));
            }
        }
        Files.deleteIfExists(folder.resolve(DRAFT));
        return damaged;
    }

    /** Replaces or removes a lost entry, and keeps its old file in the folder {@code damaged} for inspection. */
    public void replaceLost(String uid, Optional<Entry> rebuilt) throws IOException {
        if (Files.exists(file(uid))) {
            Path kept = Files.createDirectories(folder.resolveSibling("damaged"))
                    .resolve(uid + "." + System.currentTimeMillis());
            Files.createLink(kept, file(uid));
        }
        if (rebuilt.isPresent()) {
            put(rebuilt.get());
        } else {
            remove(uid);
        }
    }

    private static Optional<Entry> read(Path file) {
        try {
            return LedgerFormat.read(Files.readAllBytes(file));
        } catch (IOException e) {
            return Optional.empty();
        } catch (RefusedException e) {
            throw e.in("ledger file " + file);
        }
    }

    public Optional<Entry> find(String uid) {
        return Optional.ofNullable(entries.get(uid));
    }

    /** False once the entry has been removed or replaced. Every successful prepare replaces it. */
    public boolean contains(Entry entry) {
        return entry.equals(entries.get(entry.uid()));
    }

    public List<Entry> entries() {
        return entries.values().stream()
                .sorted(comparing(Entry::claim).thenComparing(Entry::uid))
                .toList();
    }

    public List<Entry> entriesExcept(Entry entry) {
        return entries.values().stream()
                .filter(other -> !other.uid().equals(entry.uid()))
                .toList();
    }

    public void put(Entry entry) throws IOException {
        if (contains(entry)) {
            return;
        }
        AtomicFiles.writeSynced(file(entry.uid()), folder.resolve(DRAFT), LedgerFormat.write(entry));
        Entry replaced = entries.put(entry.uid(), entry);
        // The folder needs no sync if the devices are unchanged. A power loss may then bring back the previous version,
        // and the prepare after the reboot repeats the remaining steps.
        if (replaced == null || !replaced.items().equals(entry.items())) {
            AtomicFiles.syncFolder(folder);
        }
    }

    public void onRelease(Consumer<Entry> listener) {
        releaseListener = listener;
    }

    /** Must precede each attempt to free an entry's devices. Billing ends at the first, whether it succeeds or not. */
    public void announceRelease(Entry entry) {
        releaseListener.accept(entry);
    }

    public void remove(String uid) throws IOException {
        Files.deleteIfExists(file(uid));
        AtomicFiles.syncFolder(folder);
        entries.remove(uid);
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private Path file(String uid) {
        return folder.resolve(uid + EXTENSION);
    }
}
