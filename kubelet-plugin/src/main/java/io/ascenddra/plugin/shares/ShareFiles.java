package io.ascenddra.plugin.shares;

import static io.ascenddra.api.device.Capacity.TENANTS_PER_CHIP;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.cdi.Mount;
import io.ascenddra.plugin.host.AtomicFiles;
import io.ascenddra.plugin.ledger.Borrower;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/**
 * Installs the host files that shares need: the shim, each share's quota and account, and each shared chip's slot
 * files. Containers mount them, so an existing file is never replaced.
 */
public final class ShareFiles {
    /** Not under /usr/local, which pods often replace with the host's. */
    static final String IN_CONTAINER = "/run/ascend-dra";

    private static final String SHARES = "shares";
    private static final String CHIP = "chip-";
    private static final String QUOTA = "quota";
    private static final String ACCOUNT = "account";
    private static final String REFUSAL = "refusal";

    private final Shims shims;
    private final Path shares;
    private final Set<Integer> slotsMade = new HashSet<>();

    private final Settings settings;

    private ShareFiles(Shims shims, Path shares, Settings settings) {
        this.shims = shims;
        this.shares = shares;

        this.settings = settings;
    }

    public static ShareFiles open(Path stateDir, Path shim, Settings settings) throws IOException {
        Path shares = Files.createDirectories(stateDir.resolve(SHARES));
        // Account and slot files are world-writable for their containers, so the parent folder keeps host users out.
        Files.setPosixFilePermissions(shares, PosixFilePermissions.fromString("rwx------"));
        return new ShareFiles(new Shims(stateDir.resolve("shims"), shim), shares, settings);
    }

    public Shims shims() {
        return shims;
    }

    /** The shim knows a chip by the number of its device node, which {@code nodeNumber} gives for a physical id. */
    public void ensure(Entry entry, IntUnaryOperator nodeNumber) throws IOException {
        if (entry.shim() == null) {
            return;
        }
        shims.ensure(entry.shim());
        for (int i = 0; i < entry.items().size(); i++) {
            if (entry.items().get(i).grant() instanceof Grant.Share share) {
                Path folder = folder(entry, i);
                ensureSlots(share.chip());
                int node = nodeNumber.applyAsInt(share.chip());
                // A logic id can change when the driver is loaded again, which no container outlives.
                if (Files.exists(folder.resolve(QUOTA))
                        && QuotaFile.namesAnotherChip(Files.readString(folder.resolve(QUOTA), ISO_8859_1), node)) {
                    Files.delete(folder.resolve(QUOTA));
                }
                // Clears the previous share's time debt from the slot. The quota file is written afterwards, and marks
                // this step as done.
                if (!Files.exists(folder.resolve(QUOTA))) {
                    // The zeros take their disk space now, so that a full disk cannot keep the shim from recalling a
                    // loan.
                    Files.write(slot(share), new byte[RecallMarks.END]);
                }
                AtomicFiles.install(
                        folder.resolve(QUOTA),
                        QuotaFile.of(share, node, settings.shares(), entry.loan())
                                .getBytes(UTF_8),
                        "r--r--r--");
                AtomicFiles.install(folder.resolve(ACCOUNT), new byte[0], "rw-rw-rw-");
                AtomicFiles.install(folder.resolve(REFUSAL), new byte[0], "rw-rw-rw-");
            }
        }
    }

    /**
     * Creates all of a chip's slot files at once. A process opens them only at its start, and must see later shares.
     */
    private void ensureSlots(int chip) throws IOException {
        if (slotsMade.contains(chip)) {
            return;
        }
        Path folder = Files.createDirectories(slots(chip));
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        for (int slot = 0; slot < TENANTS_PER_CHIP; slot++) {
            Path file = folder.resolve(Integer.toString(slot));
            Files.write(file, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-rw-rw-"));
        }
        slotsMade.add(chip);
    }

    /** Tells the chip's shims which loans it has among these entries. */
    public void listLoans(Chip chip, List<Entry> entries) throws IOException {
        Path file = slots(chip.index()).resolve(LoansFile.NAME);
        List<Borrower> borrowers = Borrower.on(chip.index(), entries);
        if (borrowers.isEmpty()) {
            Files.deleteIfExists(file);
            return;
        }
        ensureSlots(chip.index());
        String content = LoansFile.of(chip.memory(), settings.spare().graceSeconds(), borrowers);
        AtomicFiles.writeSynced(file, file.resolveSibling("draft"), content.getBytes(UTF_8), "r--r--r--");
    }

    /** The mounts for the share at index {@code item} of the entry. */
    public List<Mount> mounts(Entry entry, int item, int nodeNumber) {

        Path folder = folder(entry, item);
        Grant.Share share = (Grant.Share) entry.items().get(item).grant();
        String inside = IN_CONTAINER + "/shares/" + nodeNumber + "-" + entry.uid() + "-" + item;
        Stream<Mount> own = Stream.of(
                Mount.readOnly(folder.resolve(QUOTA).toString(), inside + "/" + QUOTA),
                Mount.writable(folder.resolve(ACCOUNT).toString(), inside + "/" + ACCOUNT),
                Mount.writable(folder.resolve(REFUSAL).toString(), inside + "/" + REFUSAL),
                Mount.readOnly(slots(share.chip()).toString(), inside + "/slots"),
                Mount.writable(slot(share).toString(), inside + "/slot"));
        return Stream.concat(shims.mounts(entry), own).toList();
    }

    /** Removes the shims, the shares' folders and the slot files that none of these entries needs. */
    public void keepOnly(List<Entry> entries) throws IOException {
        Set<Path> needed = new HashSet<>();
        for (Entry entry : entries) {
            needed.add(shares.resolve(entry.uid()));
            Optional.ofNullable(entry.shim()).map(shims.folder()::resolve).ifPresent(needed::add);
            entry.grants(Grant.Share.class).forEach(share -> needed.add(slots(share.chip())));
        }
        slotsMade.removeIf(chip -> !needed.contains(slots(chip)));
        for (Path parent : List.of(shares, Files.createDirectories(shims.folder()))) {
            try (Stream<Path> children = Files.list(parent)) {
                for (Path child :
                        children.filter(path -> !needed.contains(path)).toList()) {
                    MoreFiles.deleteRecursively(child, RecursiveDeleteOption.ALLOW_INSECURE);
                }
            }
        }
    }

    /** The UIDs of the claims that have a share's files in this state folder. */
    public static List<String> claimsIn(Path stateDir) throws IOException {
        if (Files.notExists(stateDir.resolve(SHARES))) {
            return List.of();
        }
        try (Stream<Path> folders = Files.list(stateDir.resolve(SHARES))) {
            return folders.map(folder -> folder.getFileName().toString())
                    .filter(name -> !name.startsWith(CHIP))
                    .toList();
        }
    }

    /** The slot number in a share's quota file. Empty if the file cannot be read. */
    public static Optional<Integer> slotOf(Path stateDir, String uid, int item) {
        try {
            return QuotaFile.slotIn(
                    Files.readString(stateDir.resolve(Path.of(SHARES, uid, Integer.toString(item), QUOTA))));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    public static Path accountOf(Path stateDir, String uid, int item) {
        return stateDir.resolve(Path.of(SHARES, uid, Integer.toString(item), ACCOUNT));
    }

    public static Path refusalOf(Path stateDir, String uid, int item) {
        return accountOf(stateDir, uid, item).resolveSibling(REFUSAL);
    }

    static Path slotFile(Path stateDir, int chip, int slot) {
        return stateDir.resolve(Path.of(SHARES, CHIP + chip, Integer.toString(slot)));
    }

    private Path slots(int chip) {
        return shares.resolve(CHIP + chip);
    }

    private Path slot(Grant.Share share) {
        return slots(share.chip()).resolve(requireNonNull(share.slot()).toString());
    }

    private Path folder(Entry entry, int item) {
        return shares.resolve(entry.uid()).resolve(Integer.toString(item));
    }
}
