package io.ascenddra.plugin.ledger;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Comparator.comparing;

import io.ascenddra.api.RefusedException;
import io.ascenddra.plugin.host.AtomicFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The authoritative record of the claims that are prepared on this node, with one file for each claim. A change is on
 * disk before its method returns. Only one thread may write at a time; any thread may read.
 */
public final class Ledger implements AutoCloseable {
    static final String FOLDER = "ledger";
    static final String DAMAGED_FOLDER = "damaged";

    private static final String EXTENSION = ".json";
    private static final String DRAFT = "draft";

    private final Path folder;
    private final FileChannel lock;
    private final Map<String, Entry> entries = new ConcurrentHashMap<>();
    private final Map<String, String> unreadable = new ConcurrentHashMap<>();
    private final Map<String, String> unrecovered = new ConcurrentHashMap<>();
    private final List<Consumer<Entry>> releaseListeners = new CopyOnWriteArrayList<>();

    private Ledger(Path folder, FileChannel lock) {
        this.folder = folder;
        this.lock = lock;
    }

    /** Blocks until the previous plugin process has exited. */
    public static Ledger lock(Path stateDir) throws IOException {
        Ledger ledger = open(stateDir);
        ledger.lock.lock();
        return ledger;
    }

    /** Empty while another process has it. */
    public static Optional<Ledger> tryLock(Path stateDir) throws IOException {
        Ledger ledger = open(stateDir);
        if (ledger.lock.tryLock() == null) {
            ledger.close();
            return Optional.empty();
        }
        return Optional.of(ledger);
    }

    private static Ledger open(Path stateDir) throws IOException {
        Path folder = Files.createDirectories(stateDir.resolve(FOLDER));
        return new Ledger(folder, FileChannel.open(stateDir.resolve("ledger.lock"), CREATE, WRITE));
    }

    /** Refuses a ledger that {@link #load} would refuse. The caller must not hold the lock. */
    public static void checkFormat(Path stateDir) throws IOException {
        try (Ledger unlocked = open(stateDir)) {
            unlocked.storedUids().forEach(unlocked::read);
        }
    }

    /** Whether the folder has a ledger with any claim in it. Takes no lock. */
    public static boolean hasEntries(Path stateDir) {
        String[] names = stateDir.resolve(FOLDER).toFile().list((folder, name) -> name.endsWith(EXTENSION));
        return names != null && names.length > 0;
    }

    /** Returns the UIDs whose files are damaged or unreadable. Refuses a ledger that a newer release has written to. */
    public Set<String> load() throws IOException {
        entries.clear();
        unreadable.clear();
        unrecovered.clear();
        Set<String> damaged = new TreeSet<>();
        for (String uid : storedUids()) {
            read(uid)
                    .filter(entry -> entry.uid().equals(uid))
                    .ifPresentOrElse(entry -> entries.put(uid, entry), () -> damaged.add(uid));
        }
        Files.deleteIfExists(folder.resolve(DRAFT));
        return damaged;
    }

    private List<String> storedUids() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(EXTENSION))
                    .map(name -> name.substring(0, name.length() - EXTENSION.length()))
                    .toList();
        }
    }

    /** Replaces or removes a lost entry, and keeps its old file in the folder {@code damaged} for inspection. */
    public void replaceLost(String uid, Optional<Entry> rebuilt) throws IOException {
        if (Files.exists(file(uid), LinkOption.NOFOLLOW_LINKS)) {
            Path kept = Files.createDirectories(folder.resolveSibling(DAMAGED_FOLDER))
                    .resolve(uid + "." + System.currentTimeMillis());
            if (Files.isDirectory(file(uid))) {
                Files.move(file(uid), kept);
            } else {
                Files.createLink(kept, file(uid));
            }
        }
        if (rebuilt.isPresent()) {
            put(rebuilt.get());
        } else {
            remove(uid);
        }
    }

    /**
     * Stands in for a lost entry that cannot be rebuilt now. The stand-in is not stored. The damaged file stays, or an
     * empty one is made, so that the next start tries again.
     */
    public void holdUnrecovered(Entry standIn, String reason) throws IOException {
        if (!Files.exists(file(standIn.uid()), LinkOption.NOFOLLOW_LINKS)) {
            Files.createFile(file(standIn.uid()));
            AtomicFiles.syncFolder(folder);
        }
        unrecovered.put(
                standIn.uid(), "the ledger entry of %s cannot be rebuilt yet: %s".formatted(standIn.holder(), reason));
        entries.put(standIn.uid(), standIn);
    }

    /** The reason for each stand-in, by UID. */
    public Map<String, String> unrecovered() {
        return new TreeMap<>(unrecovered);
    }

    /** Present if a stand-in has a device of the chip, whose free capacity is then unknown. */
    public Optional<String> whyUnrecovered(int chip) {
        return unrecovered().entrySet().stream()
                .filter(held -> find(held.getKey()).stream()
                        .flatMap(entry -> entry.grants().stream())
                        .anyMatch(grant -> grant.chip() == chip && !(grant instanceof Grant.AdminAccess)))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** The error with which {@link #load} failed to read the claim's file, whose content may be intact. */
    public Optional<String> readError(String uid) {
        return Optional.ofNullable(unreadable.get(uid));
    }

    /** Whether a file that {@link #load} could not read can be read now, or has been deleted. */
    public boolean hasReadErrorEnded() {
        return unreadable.keySet().stream().anyMatch(uid -> {
            try {
                content(uid);
                return true;
            } catch (IOException e) {
                return false;
            }
        });
    }

    private Optional<Entry> read(String uid) {
        try {
            return LedgerFormat.read(content(uid));
        } catch (IOException e) {
            unreadable.put(uid, e.toString());
            return Optional.empty();
        } catch (RefusedException e) {
            throw e.in("ledger file " + file(uid));
        }
    }

    private byte[] content(String uid) throws IOException {
        return Files.notExists(file(uid)) || Files.isDirectory(file(uid)) ? new byte[0] : Files.readAllBytes(file(uid));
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

    /** The entries as they would be after {@link #put}. */
    public List<Entry> entriesWith(Entry entry) {
        return Stream.concat(entriesExcept(entry).stream(), Stream.of(entry)).toList();
    }

    /** The entries that have a loan, even one that has ended, in no order. */
    public List<Entry> borrowers() {
        return entries.values().stream().filter(entry -> entry.loan() != null).toList();
    }

    public void put(Entry entry) throws IOException {
        if (contains(entry) && !unrecovered.containsKey(entry.uid())) {
            return;
        }
        Files.createDirectories(folder);
        AtomicFiles.writeSynced(file(entry.uid()), folder.resolve(DRAFT), LedgerFormat.write(entry));
        Entry replaced = entries.put(entry.uid(), entry);
        forgetLoss(entry.uid());
        // The folder needs no sync if the devices are unchanged. A power loss may then bring back the previous version,
        // and the prepare after the reboot repeats the remaining steps.
        if (replaced == null || !replaced.items().equals(entry.items())) {
            AtomicFiles.syncFolder(folder);
        }
    }

    public void onRelease(Consumer<Entry> listener) {
        releaseListeners.add(listener);
    }

    /** Must precede each attempt to free an entry's devices. Billing ends at the first, whether it succeeds or not. */
    public void announceRelease(Entry entry) {
        releaseListeners.forEach(listener -> listener.accept(entry));
    }

    public void remove(String uid) throws IOException {
        Files.deleteIfExists(file(uid));
        AtomicFiles.syncFolder(folder);
        entries.remove(uid);
        forgetLoss(uid);
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private void forgetLoss(String uid) {
        unreadable.remove(uid);
        unrecovered.remove(uid);
    }

    private Path file(String uid) {
        return folder.resolve(uid + EXTENSION);
    }
}
